package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// subagentFiles lists the transcripts in a folder, each named for its subagent after a prefix.
func subagentFiles(dir, prefix, session string) (files []Transcript) {
	entries, _ := os.ReadDir(dir) // it is made with the first subagent
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok {
			files = append(files, Transcript{filepath.Join(dir, entry.Name()), session, strings.TrimPrefix(name, prefix)})
		}
	}
	return files
}

// plus adds to a count that may be unknown.
func plus(count *int64, more int64) *int64 {
	if count == nil {
		return nil
	}
	return new(*count + more)
}

// orZero reads a count that an agent leaves out when there is nothing to count.
func orZero(count *int64) int64 {
	return *cmp.Or(count, new(int64))
}

// decodeLine reads a transcript's line. Lines of many kinds share member names, so a member of the wrong type is left unset.
func decodeLine(line []byte, value any) error {
	err := json.Unmarshal(line, value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil
	}
	return err
}

// tokenCount is a number of tokens in a transcript. Anything else in its place is unknown.
type tokenCount struct{ n *int64 }

func (c *tokenCount) UnmarshalJSON(data []byte) error {
	if n, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		c.n = &n
	}
	return nil
}

// timestamp is a time in a transcript. Anything else in its place is the zero time.
type timestamp struct{ time.Time }

func (m *timestamp) UnmarshalJSON(data []byte) error {
	_ = m.Time.UnmarshalJSON(data)
	return nil
}

const (
	failedRequest = "A request to the model failed, and what it used was not recorded."
	cutRequest    = "A turn was interrupted. If the model was replying then, what that used was not recorded."
)
