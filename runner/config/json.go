package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadJSON reads a hand-edited JSON file into value. An empty file changes nothing.
func ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := DecodeJSON(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// decodeText gives a text file as UTF-8. It refuses other bytes, which a later save would destroy.
func decodeText(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d: this is not UTF-8 text; save the file as UTF-8", i+1)
		}
	}
	return data, nil
}

// DecodeJSON decodes hand-edited JSON. It refuses unknown and repeated keys, and its errors give the line.
func DecodeJSON(data []byte, value any) error {
	data, err := decodeText(data)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(value)
	offset, cause := decoder.InputOffset(), ""
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	switch rest := bytes.TrimLeft(data[offset:], " \t\r\n"); {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		offset, cause = int64(len(bytes.TrimSpace(data))), "the file ends before every quote and bracket is closed"
	case isSyntax:
		offset, cause = syntax.Offset-1, syntaxCause(data, syntax)
	case isWrong:
		offset, cause = wrong.Offset, typeCause(wrong)
	case err != nil:
		// The decoder names an unknown key only in words.
		key, unknown := strings.CutPrefix(err.Error(), "json: unknown field ")
		if !unknown {
			return err
		}
		offset, cause = int64(max(bytes.Index(data, []byte(key)), 0)), "the key "+key+" is unknown here; check its spelling"
	case len(rest) > 0:
		offset, cause = int64(len(data)-len(rest)), "more text follows the end of the JSON"
	default:
		decoder = json.NewDecoder(bytes.NewReader(data))
		key, found := repeatedKey(decoder)
		if !found {
			return nil
		}
		offset, cause = decoder.InputOffset(), fmt.Sprintf("the key %q is there twice", key)
	}
	return fmt.Errorf("line %d: %s", 1+bytes.Count(data[:offset], []byte("\n")), cause)
}

func syntaxCause(data []byte, syntax *json.SyntaxError) string {
	found, _ := utf8.DecodeRune(data[syntax.Offset-1:])
	switch inText := strings.Contains(syntax.Error(), "in string"); {
	case strings.Contains(syntax.Error(), "escape"):
		return `a backslash in a string must be written \\`
	case inText:
		return "a string is not closed, or holds a line break or a tab"
	case found == '/' || found == '#':
		return "JSON has no comments"
	case strings.ContainsRune("'‘’“”", found):
		return `JSON takes only straight double quotes (")`
	case found == '\u00a0':
		return "there is a no-break space where only a plain one will do"
	case (found == '}' || found == ']') && bytes.HasSuffix(bytes.TrimSpace(data[:syntax.Offset-1]), []byte(",")):
		return fmt.Sprintf("JSON takes no comma before the closing %c", found)
	case found == '"' || found == '{':
		return "a comma or a colon is missing before " + string(found)
	}
	return syntax.Error()
}

func typeCause(wrong *json.UnmarshalTypeError) string {
	subject := "the file"
	// The path has the names of embedded structs too, which are no keys.
	keys := slices.DeleteFunc(strings.Split(wrong.Field, "."), func(key string) bool { return key == "" || 'A' <= key[0] && key[0] <= 'Z' })
	if len(keys) > 0 {
		subject = strconv.Quote(strings.Join(keys, "."))
	}
	found, isNumber := strings.CutPrefix(wrong.Value, "number ")
	if !isNumber {
		found = cmp.Or(map[string]string{"array": "a list", "object": "an object"}[found], "a "+found)
	}
	wanted := cmp.Or(map[reflect.Kind]string{
		reflect.String: "text in quotes", reflect.Bool: "true or false", reflect.Slice: "a list in [ ]",
		reflect.Map: "an object in { }", reflect.Struct: "an object in { }", reflect.Float64: "a number",
	}[wrong.Type.Kind()], "a whole number")
	return fmt.Sprintf("%s cannot be %s; it must be %s", subject, found, wanted)
}

// repeatedKey reads one valid value, and stops at a key that its object already has.
func repeatedKey(decoder *json.Decoder) (key any, found bool) {
	opening, _ := decoder.Token()
	if _, nested := opening.(json.Delim); !nested {
		return nil, false
	}
	for seen := map[any]bool{}; decoder.More(); {
		if opening == json.Delim('{') {
			if key, _ = decoder.Token(); seen[key] {
				return key, true
			}
			seen[key] = true
		}
		if key, found = repeatedKey(decoder); found {
			return key, true
		}
	}
	_, _ = decoder.Token()
	return nil, false
}
