package record

import (
	"bytes"
	"encoding/json"
	"time"
	"unicode/utf8"
)

type eventJSON[T string | json.RawMessage] struct {
	ID         int64     `json:"id"`
	At         time.Time `json:"ts"`
	Type       string    `json:"type"`
	Stream     string    `json:"stream,omitempty"`
	Data       T         `json:"data"`
	DataBase64 []byte    `json:"dataBase64,omitempty"`
}

// String gives the type's name in the API.
func (t Type) String() string {
	return [...]string{Output: "output", Stderr: "output", Input: "input", Resize: "resize", Status: "status", Hook: "hook", Paint: "paint"}[t]
}

// AppendJSON appends the event as the API gives it: one line, with its newline.
func (e Event) AppendJSON(to []byte) []byte {
	buffer := bytes.NewBuffer(to)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	// Neither form can fail to encode.
	if !e.Printed() {
		_ = encoder.Encode(eventJSON[json.RawMessage]{ID: e.ID, At: e.At, Type: e.Type.String(), Data: nonEmpty(e.Data)})
		return buffer.Bytes()
	}
	output := eventJSON[string]{ID: e.ID, At: e.At, Type: e.Type.String(), Data: string(e.Data)}
	if e.Type == Stderr {
		output.Stream = "stderr"
	}
	if !utf8.Valid(e.Data) {
		output.DataBase64 = e.Data
	}
	_ = encoder.Encode(output)
	return buffer.Bytes()
}

func nonEmpty(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return data
}
