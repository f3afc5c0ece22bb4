package models

import (
	"errors"
	"fmt"
)

// ErrorKind says what went wrong in terms that every interface can map to its own.
type ErrorKind int

// The kinds of error that a caller can cause or remedy.
const (
	Invalid ErrorKind = iota + 1
	Unauthenticated
	Forbidden
	Misdirected
	NotFound
	Conflict
	TooLarge
	TooMany
	Unavailable
)

// Error is a failure whose message is safe to show. Any other error is internal.
type Error struct {
	Kind    ErrorKind `json:"-"`
	Code    string    `json:"error"`
	Message string    `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an error of this kind. The message gives the cause and, where there is one, the remedy.
func (k ErrorKind) Errorf(code, format string, args ...any) error {
	return &Error{Kind: k, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether err is an *Error of this kind.
func (k ErrorKind) Is(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Kind == k
}
