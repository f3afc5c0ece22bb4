package models

import (
	"encoding/binary"
	"errors"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// engine is a connection through SQLite's own interface. The driver has no authorizer or limits,
// runs every statement of a text, and prepares an INSERT again for each row.
type engine struct {
	tls *libc.TLS
	db  uintptr
}

type engineError struct {
	code    int32
	message string
}

func (e *engineError) Error() string { return e.message }

const pointerSize = 8

func openEngine(path string) (*engine, error) {
	e := &engine{tls: libc.NewTLS()}
	name, free := e.cString(path)
	defer free()
	out := e.tls.Alloc(pointerSize)
	code := sqlite3.Xsqlite3_open_v2(e.tls, name, out, sqlite3.SQLITE_OPEN_READWRITE|sqlite3.SQLITE_OPEN_NOMUTEX, 0)
	e.db = pointerAt(out)
	e.tls.Free(pointerSize)
	if err := e.check(code); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *engine) close() error {
	defer e.tls.Close()
	for {
		statement := sqlite3.Xsqlite3_next_stmt(e.tls, e.db, 0)
		if statement == 0 {
			return e.check(sqlite3.Xsqlite3_close(e.tls, e.db))
		}
		sqlite3.Xsqlite3_finalize(e.tls, statement)
	}
}

func (e *engine) check(code int32) error {
	if code == sqlite3.SQLITE_OK || code == sqlite3.SQLITE_ROW || code == sqlite3.SQLITE_DONE {
		return nil
	}
	return &engineError{code, libc.GoString(sqlite3.Xsqlite3_errmsg(e.tls, e.db))}
}

func (e *engine) exec(script string) error {
	text, free := e.cString(script)
	defer free()
	return e.check(sqlite3.Xsqlite3_exec(e.tls, e.db, text, 0, 0, 0))
}

// prepare compiles the first statement of a script, which is 0 if there is none. It lasts until close.
func (e *engine) prepare(script string) (statement uintptr, rest string, err error) {
	text, free := e.cString(script)
	defer free()
	out := e.tls.Alloc(2 * pointerSize)
	defer e.tls.Free(2 * pointerSize)
	if err := e.check(sqlite3.Xsqlite3_prepare_v2(e.tls, e.db, text, -1, out, out+pointerSize)); err != nil {
		return 0, "", err
	}
	return pointerAt(out), script[pointerAt(out+pointerSize)-text:], nil
}

func (e *engine) cString(text string) (address uintptr, free func()) {
	address, err := libc.CString(text)
	if err != nil {
		panic(err) // out of memory, as for any other allocation
	}
	return address, func() { libc.Xfree(e.tls, address) }
}

func pointerAt(address uintptr) uintptr {
	return uintptr(binary.NativeEndian.Uint64(libc.GoBytes(address, pointerSize)))
}
