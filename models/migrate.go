package models

import (
	"embed"
	"fmt"
	"io/fs"

	"gorm.io/gorm"
)

// migrations are applied in the order of their names. The schema version counts those applied.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrate(db *gorm.DB) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := failed("read the schema version", db.Raw("PRAGMA user_version").Scan(&version)); err != nil {
		return err
	}
	if version > len(names) {
		return fmt.Errorf("it was written by a newer Viewport (schema %d; this one knows %d) and was left alone: upgrade Viewport",
			version, len(names))
	}
	// These write to the file, so they come after the version check. The first two act only on a new database.
	setup := "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
	if err := failed("set up the database", db.Exec(setup)); err != nil {
		return err
	}
	for ; version < len(names); version++ {
		script, err := migrations.ReadFile(names[version])
		if err != nil {
			return err
		}
		err = db.Transaction(func(tx *gorm.DB) error {
			return tx.Exec(fmt.Sprintf("%s;\nPRAGMA user_version = %d", script, version+1)).Error
		})
		if err != nil {
			return fmt.Errorf("apply %s: %w", names[version], err)
		}
	}
	return nil
}
