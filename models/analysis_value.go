package models

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	sqlite3 "modernc.org/sqlite/lib"
)

// QueryResult is what a query on a run's copy selected.
type QueryResult struct {
	Columns   []string  `json:"columns"`
	Rows      [][]Value `json:"rows"`
	Truncated bool      `json:"truncated"` // later rows were left out, at QueryRows or QueryBytes
}

// ValueKind is one of SQLite's storage classes.
type ValueKind int

// The kinds of value.
const (
	IntegerValue ValueKind = sqlite3.SQLITE_INTEGER
	RealValue    ValueKind = sqlite3.SQLITE_FLOAT
	TextValue    ValueKind = sqlite3.SQLITE_TEXT
	BlobValue    ValueKind = sqlite3.SQLITE_BLOB
	NullValue    ValueKind = sqlite3.SQLITE_NULL
)

// Value is one cell of a result.
type Value struct {
	Kind ValueKind
	Data string // a number's digits, or the bytes of a text or blob
}

// largestSafeInteger is the last that a JSON reader with only floats can tell from its neighbours.
const largestSafeInteger = 1<<53 - 1

// realValue needs no case for NaN, which SQLite turns into NULL.
func realValue(number float64) Value {
	if math.IsInf(number, 0) {
		return Value{RealValue, strings.TrimPrefix(strconv.FormatFloat(number, 'g', -1, 64), "+") + "inity"}
	}
	digits, _ := json.Marshal(number)
	if !strings.ContainsAny(string(digits), ".e") {
		digits = append(digits, ".0"...)
	}
	return Value{RealValue, string(digits)}
}

// MarshalJSON loses nothing: a number that a reader would round or refuse is a string, and bytes that are no text are base64.
func (v Value) MarshalJSON() ([]byte, error) {
	type encoded struct {
		Text   string `json:"text,omitempty"`
		Base64 []byte `json:"base64"`
	}
	switch v.Kind {
	case NullValue:
		return []byte("null"), nil
	case IntegerValue:
		if number, _ := strconv.ParseInt(v.Data, 10, 64); -largestSafeInteger <= number && number <= largestSafeInteger {
			return []byte(v.Data), nil
		}
	case RealValue:
		if !strings.HasSuffix(v.Data, "Infinity") {
			return []byte(v.Data), nil
		}
	case BlobValue:
		return json.Marshal(encoded{Base64: []byte(v.Data)})
	case TextValue:
		if !utf8.ValidString(v.Data) {
			return json.Marshal(encoded{v.Data, []byte(v.Data)})
		}
	}
	return json.Marshal(v.Data)
}
