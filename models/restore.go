package models

import (
	"slices"

	"gorm.io/gorm/clause"
)

// Restore is an undo or a redo that was carried out. It tells such changes from an agent's.
type Restore struct {
	ID        int64
	Token     string // makes recording it twice, after a crash, harmless
	Workspace string
	TurnID    int64 // 0 once its run is deleted
	Redo      bool
	Keys      []string `gorm:"serializer:json"` // of the turn's files
}

// AddRestore stores a restore and marks its files, unless it is stored already. Call it inside a transaction.
func (db *DB) AddRestore(restore *Restore) (added bool, err error) {
	result := db.write.Clauses(clause.OnConflict{DoNothing: true}).Create(restore)
	if result.RowsAffected == 0 {
		return false, failed("record the undo", result)
	}
	for keys := range slices.Chunk(restore.Keys, 200) {
		files := db.write.Model(&TurnFile{}).Where("turn_id = ? AND key IN ?", restore.TurnID, keys)
		if err := failed("mark the undone files", files.Update("undone", !restore.Redo)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// NewestRestore gives the id of the last restore in a workspace, or 0.
func (db *DB) NewestRestore(workspace string) (id int64, err error) {
	err = failed("look for undos", db.read.Raw("SELECT coalesce(max(id), 0) FROM restores WHERE workspace = ?", workspace).Scan(&id))
	return id, err
}

// Restores lists a workspace's restores after one id and up to another, oldest first.
func (db *DB) Restores(workspace string, after, through int64) ([]Restore, error) {
	return all[Restore](db.read.Where("workspace = ? AND id > ? AND id <= ?", workspace, after, through).Order("id"), "undos")
}

// Undoable counts the turn's files that can be undone, and those that can be redone.
func (t *Turn) Undoable() (undo, redo int) {
	if t.State == TurnOpen || t.Origin == Between {
		return 0, 0
	}
	for i := range t.Files {
		if t.Files[i].Undone {
			redo++
		} else if t.Files[i].Restorable() {
			undo++
		}
	}
	return undo, redo
}
