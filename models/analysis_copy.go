package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"gorm.io/gorm"
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// copyTime has a fixed width, so that times sort as text.
const copyTime = "2006-01-02T15:04:05.000Z"

// valueCost is what a value counts towards a limit, beside its text.
const valueCost = 8

// CopiedTable says how much of a table a copy holds.
type CopiedTable struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
	Cut  bool   `json:"cut"` // later rows were left out, at the size limit
}

// CopyWriter makes the frozen copy of a run: an SQLite database in a file that has no name.
type CopyWriter struct {
	engine  *engine
	file    *os.File
	tables  []CopiedTable
	inserts []uintptr
	room    []int // the bytes that each table may still take

	// SQLite reads a row's texts from buffer, which is outside Go's heap.
	buffer   uintptr
	capacity int
	stamp    []byte
	stamped  time.Time
}

// NewCopyWriter starts a copy on the file system of dir. Each table takes rows up to tableLimit bytes.
func NewCopyWriter(dir string, tableLimit int) (*CopyWriter, error) {
	file, err := os.CreateTemp(dir, "copy-")
	if err != nil {
		return nil, err
	}
	e, err := openEngine(file.Name())
	if err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()), file.Close())
	}
	w := &CopyWriter{engine: e, file: file}
	// With no journal, SQLite never needs the name again.
	err = errors.Join(e.exec("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE"), os.Remove(file.Name()))
	for _, table := range CopyTables() {
		err = errors.Join(err, e.exec(table.createSQL()))
		insert, _, failure := e.prepare(table.insertSQL())
		err = errors.Join(err, failure)
		w.tables, w.inserts, w.room = append(w.tables, CopiedTable{Name: table.Name}), append(w.inserts, insert), append(w.room, tableLimit)
	}
	if err != nil {
		_, _, err = w.Finish(err)
		return nil, err
	}
	return w, nil
}

// Finish ends the writing and gives the file, whose space is freed when it is closed. Given a failure, it discards the copy.
func (w *CopyWriter) Finish(failure error) (*os.File, []CopiedTable, error) {
	if failure == nil {
		failure = w.engine.exec("COMMIT")
	}
	libc.Xfree(w.engine.tls, w.buffer)
	if err := errors.Join(failure, w.engine.close()); err != nil {
		return nil, nil, errors.Join(err, w.file.Close())
	}
	return w.file, w.tables, nil
}

// AddEvent copies an event, and reports whether there was room for it.
func (w *CopyWriter) AddEvent(id int64, at time.Time, kind string, stderr bool, data []byte) (bool, error) {
	row := []any{id, w.timeText(at), kind, nil, nil}
	if stderr {
		row[3] = "stderr"
	}
	if len(data) > 0 {
		row[4] = data
	}
	return w.add(eventsTable, row)
}

// AddLine copies a line, and reports whether there was room for it.
func (w *CopyWriter) AddLine(number, event int64, at time.Time, text []byte) (bool, error) {
	return w.add(linesTable, []any{number, event, w.timeText(at), text})
}

// timeText formats a time once for all the lines that share it.
func (w *CopyWriter) timeText(at time.Time) []byte {
	if w.stamp == nil || !at.Equal(w.stamped) {
		w.stamp, w.stamped = at.UTC().AppendFormat(w.stamp[:0], copyTime), at
	}
	return w.stamp
}

// Settled reports whether all that follows from an ended run's recording has been stored: its lines, turns and calls.
func (db *DB) Settled(runID string) (settled bool, err error) {
	const query = `SELECT screen_done AND t.done IS NOT FALSE AND (NOT hooks_seen OR a.done IS TRUE) FROM runs
		LEFT JOIN trackings t ON t.run_id = id LEFT JOIN accounts a ON a.run_id = id WHERE id = ?`
	err = failed("see whether the run has settled", db.read.Raw(query, runID).Scan(&settled))
	return settled, err
}

// CopyRows copies a run's turns, files and calls as they stand at one moment.
func (db *DB) CopyRows(ctx context.Context, runID string, w *CopyWriter) error {
	return db.read.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		for i, table := range CopyTables() {
			if table.from == "" {
				continue
			}
			if err := w.addAll(i, len(table.Columns), tx.Raw(table.sourceSQL(), runID)); err != nil {
				return fmt.Errorf("copy %s: %w", table.Name, err)
			}
		}
		return nil
	})
}

func (w *CopyWriter) addAll(table, columns int, query *gorm.DB) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	row, targets := make([]any, columns), make([]any, columns)
	for i := range row {
		targets[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range row {
			if at, ok := value.(time.Time); ok {
				row[i] = at.UTC().Format(copyTime)
			}
		}
		if fitted, err := w.add(table, row); !fitted {
			return err
		}
	}
	return rows.Err()
}

func (w *CopyWriter) add(table int, row []any) (bool, error) {
	size := valueCost * len(row)
	for _, value := range row {
		switch text := value.(type) {
		case string:
			size += len(text)
		case []byte:
			size += len(text)
		}
	}
	if w.room[table] -= size; w.room[table] < 0 {
		w.tables[table].Cut = true
		return false, nil
	}
	err := w.insert(w.inserts[table], row, size)
	w.tables[table].Rows++
	return err == nil, err
}

func (w *CopyWriter) insert(statement uintptr, row []any, size int) error {
	tls := w.engine.tls
	if size > w.capacity {
		libc.Xfree(tls, w.buffer)
		if w.buffer, w.capacity = libc.Xmalloc(tls, libc.Tsize_t(size)), size; w.buffer == 0 {
			return errors.New("out of memory")
		}
	}
	free := w.buffer
	for i, value := range row {
		place, length := int32(i+1), 0
		switch value := value.(type) {
		case nil:
			sqlite3.Xsqlite3_bind_null(tls, statement, place)
			continue
		case int64:
			sqlite3.Xsqlite3_bind_int64(tls, statement, place, value)
			continue
		case float64:
			sqlite3.Xsqlite3_bind_double(tls, statement, place, value)
			continue
		case string:
			length = copy(libc.GoBytes(free, len(value)), value)
		case []byte:
			length = copy(libc.GoBytes(free, len(value)), value)
		}
		sqlite3.Xsqlite3_bind_text(tls, statement, place, free, int32(length), sqlite3.SQLITE_STATIC)
		free += uintptr(length)
	}
	sqlite3.Xsqlite3_step(tls, statement)
	return w.engine.check(sqlite3.Xsqlite3_reset(tls, statement)) // it repeats the step's failure
}
