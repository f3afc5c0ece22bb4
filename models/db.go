// Package models holds Viewport's stored types and all of its SQL.
//
// A DB has one writer and a pool of readers. Every method works the same inside and outside a
// transaction. A missing row is an *Error of kind NotFound. Times are stored in UTC.
package models

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/glebarez/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// DB is the database of one data folder.
type DB struct {
	read, write *gorm.DB
}

const readers = 4

// Open opens the database at path, creating and migrating it as needed.
func Open(path string) (*DB, error) {
	// SQLite gives the WAL the mode of the database file, so that file must be private from the start.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open database: %w", err)
	}
	file.Close()

	write, err := connect(path, 1, url.Values{
		"_pragma": {"busy_timeout(10000)", "foreign_keys(1)", "synchronous(NORMAL)", "journal_size_limit(33554432)"},
		"_txlock": {"immediate"},
	})
	if err != nil {
		return nil, err
	}
	if err := migrate(write); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), disconnect(write))
	}
	read, err := connect(path, readers, url.Values{"_pragma": {"busy_timeout(10000)", "query_only(1)"}})
	if err != nil {
		return nil, errors.Join(err, disconnect(write))
	}
	return &DB{read: read, write: write}, nil
}

func connect(path string, connections int, options url.Values) (*gorm.DB, error) {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}
	db, err := gorm.Open(sqlite.Open(dsn.String()), &gorm.Config{
		Logger:                 logger.Discard,
		SkipDefaultTransaction: true,
		CreateBatchSize:        200,
		NowFunc:                Now,
	})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	pool, err := db.DB()
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return db, nil
}

func disconnect(db *gorm.DB) error {
	pool, err := db.DB()
	if err != nil {
		return err
	}
	return pool.Close()
}

// Close closes the database, folding the WAL into it.
func (db *DB) Close() error {
	return errors.Join(disconnect(db.read), disconnect(db.write))
}

// Tx runs work in one transaction. Work must use only the DB that it is given.
func (db *DB) Tx(work func(tx *DB) error) error {
	return db.write.Transaction(func(tx *gorm.DB) error { return work(&DB{read: tx, write: tx}) })
}

// Now is the present in the form in which times are stored.
func Now() time.Time { return time.Now().UTC() }

// first loads the one row that query selects. The error for a missing row names what was sought.
func first[T any](query *gorm.DB, what string) (*T, error) {
	var row T
	err := query.Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, NotFound.Errorf("not_found", "There is no %s.", what)
	}
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", what, err)
	}
	return &row, nil
}

// all loads the rows that query selects, never as nil.
func all[T any](query *gorm.DB, what string) ([]T, error) {
	rows := []T{}
	err := failed("load "+what, query.Find(&rows))
	return rows, err
}

// failed names the action in the error of a statement, if it has one.
func failed(action string, result *gorm.DB) error {
	if result.Error != nil {
		return fmt.Errorf("%s: %w", action, result.Error)
	}
	return nil
}
