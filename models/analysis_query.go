package models

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// The limits of a query on a run's copy.
const (
	QueryMemory = 256 << 20
	QueryRows   = 10_000
	// QueryBytes bounds both a result and any one value on the way to it.
	QueryBytes   = 8 << 20
	queryColumns = 100
)

// QueryCopy answers one reading statement from the image of a copy, which must lie outside Go's heap.
// It limits the memory of all of SQLite, so it must be the only use of SQLite in its process.
func QueryCopy(image []byte, query string) (*QueryResult, error) {
	e, err := openImage(image)
	if err != nil {
		return nil, err
	}
	defer e.close()
	statement, err := e.prepareReading(query)
	if err != nil {
		return nil, explainRefusal(err)
	}
	result, err := e.collect(statement)
	return result, explainRefusal(err)
}

func openImage(image []byte) (*engine, error) {
	if err := limitMemory(); err != nil {
		return nil, err
	}
	e, err := openEngine(":memory:")
	if err != nil {
		return nil, err
	}
	address, size := uintptr(unsafe.Pointer(unsafe.SliceData(image))), int64(len(image))
	err = errors.Join(
		e.check(sqlite3.Xsqlite3_deserialize(e.tls, e.db, 0, address, size, size, sqlite3.SQLITE_DESERIALIZE_READONLY)),
		e.exec("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON"))
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	sqlite3.Xsqlite3_limit(e.tls, e.db, sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	sqlite3.Xsqlite3_limit(e.tls, e.db, sqlite3.SQLITE_LIMIT_LENGTH, QueryBytes)
	sqlite3.Xsqlite3_limit(e.tls, e.db, sqlite3.SQLITE_LIMIT_COLUMN, queryColumns)
	// The translated SQLite takes a callback as the word that makes up a Go function value.
	callback := authorize
	sqlite3.Xsqlite3_set_authorizer(e.tls, e.db, *(*uintptr)(unsafe.Pointer(&callback)), 0)
	return e, nil
}

// limitMemory has SQLite count its allocations, which this build does not do by default, and without which it ignores the limit.
// The OS is no help here: macOS does not enforce limits on memory.
func limitMemory() error {
	tls := libc.NewTLS()
	defer tls.Close()
	arguments := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, arguments)
	if sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_MEMSTATUS, arguments) != sqlite3.SQLITE_OK {
		return errors.New("limit SQLite's memory: it is already in use")
	}
	sqlite3.Xsqlite3_hard_heap_limit64(tls, QueryMemory)
	return nil
}

// authorize is asked about each action as a statement is compiled, which is when many pragmas take effect.
func authorize(_ *libc.TLS, _ uintptr, action int32, first, second, _, _ uintptr) int32 {
	allowed := false
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE:
		allowed = true
	case sqlite3.SQLITE_FUNCTION:
		allowed = libc.GoString(second) != "load_extension"
	case sqlite3.SQLITE_PRAGMA:
		allowed = slices.Contains([]string{"table_info", "table_xinfo", "table_list", "function_list"}, strings.ToLower(libc.GoString(first)))
	}
	if allowed {
		return sqlite3.SQLITE_OK
	}
	return sqlite3.SQLITE_DENY
}

func (e *engine) prepareReading(query string) (uintptr, error) {
	if strings.Contains(query, "\x00") {
		return 0, Invalid.Errorf("bad_query", "The query holds a NUL character, where SQLite would stop reading. Write char(0) instead.")
	}
	statement, rest, err := e.prepare(query)
	if err != nil {
		return 0, err
	}
	if statement == 0 {
		return 0, Invalid.Errorf("bad_query", "The query is empty. Try SELECT * FROM lines.")
	}
	// VACUUM is never put to the authorizer.
	if sqlite3.Xsqlite3_stmt_readonly(e.tls, statement) == 0 || sqlite3.Xsqlite3_column_count(e.tls, statement) == 0 {
		return 0, &engineError{code: sqlite3.SQLITE_AUTH}
	}
	if next, _, err := e.prepare(rest); next != 0 || err != nil {
		return 0, Invalid.Errorf("several_statements", "A query is one statement. Remove what follows the semicolon.")
	}
	return statement, nil
}

func (e *engine) collect(statement uintptr) (*QueryResult, error) {
	result := &QueryResult{Columns: make([]string, sqlite3.Xsqlite3_column_count(e.tls, statement))}
	for i := range result.Columns {
		result.Columns[i] = libc.GoString(sqlite3.Xsqlite3_column_name(e.tls, statement, int32(i)))
	}
	for room := QueryBytes; ; {
		if code := sqlite3.Xsqlite3_step(e.tls, statement); code != sqlite3.SQLITE_ROW {
			return result, e.check(code)
		}
		if result.Truncated = len(result.Rows) == QueryRows; result.Truncated {
			return result, nil
		}
		row := make([]Value, len(result.Columns))
		for i := range row {
			row[i] = e.value(statement, int32(i))
			if err := e.check(sqlite3.Xsqlite3_errcode(e.tls, e.db)); err != nil {
				return nil, err // or a value that found no memory would pass for an empty one
			}
			if room -= valueCost + len(row[i].Data); room >= 0 {
				continue
			}
			if len(result.Rows) == 0 {
				return nil, &engineError{code: sqlite3.SQLITE_TOOBIG}
			}
			result.Truncated = true
			return result, nil
		}
		result.Rows = append(result.Rows, row)
	}
}

func (e *engine) value(statement uintptr, column int32) Value {
	kind := ValueKind(sqlite3.Xsqlite3_column_type(e.tls, statement, column))
	if kind == RealValue {
		return realValue(sqlite3.Xsqlite3_column_double(e.tls, statement, column))
	}
	address := sqlite3.Xsqlite3_column_blob(e.tls, statement, column)
	return Value{kind, string(libc.GoBytes(address, int(sqlite3.Xsqlite3_column_bytes(e.tls, statement, column))))}
}

func explainRefusal(err error) error {
	failure, ok := errors.AsType[*engineError](err)
	if !ok {
		return err
	}
	switch failure.code {
	case sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY:
		return Invalid.Errorf("read_only",
			"The console is read-only, and reaches only this run's copy. Writes, ATTACH, VACUUM, transactions and settings are refused: use SELECT.")
	case sqlite3.SQLITE_TOOBIG:
		return Invalid.Errorf("value_limit", "A value or row is too big: the limit is %d MB. Take a part of it with substr().", QueryBytes>>20)
	case sqlite3.SQLITE_NOMEM:
		return Invalid.Errorf("memory_limit", "The query was stopped at the memory limit of %d MB. Sort, group or gather fewer rows.", QueryMemory>>20)
	}
	return Invalid.Errorf("bad_query", "SQLite refused the query: %.500s.", failure.message)
}
