package models

import (
	"errors"
	"net/url"
)

// CheckFile reads the database at path without changing it, and gives SQLite's version.
func CheckFile(path string) (version string, err error) {
	db, err := connect(path, 1, url.Values{"mode": {"rw"}, "_pragma": {"busy_timeout(10000)", "query_only(1)"}})
	if err != nil {
		return "", err
	}
	err = failed("read the database", db.Raw("SELECT sqlite_version() FROM (SELECT count(*) FROM sqlite_schema)").Scan(&version))
	return version, errors.Join(err, disconnect(db))
}
