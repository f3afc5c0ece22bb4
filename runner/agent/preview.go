package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"
)

// MaxPreviewSize is the size of the largest file that Preview reads.
const MaxPreviewSize = 16 << 20

// FileEdit is what a tool call would do to one file.
type FileEdit struct {
	Path          string
	Before, After []byte
	// Exists reports that the file is there now, Deletes that it would be gone.
	Exists, Deletes bool
}

// readForEdit returns the FileEdit of path with its present state filled in.
func readForEdit(path string) (FileEdit, error) {
	edit := FileEdit{Path: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return edit, nil
	case err != nil:
		return edit, err
	case !info.Mode().IsRegular():
		return edit, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxPreviewSize:
		return edit, fmt.Errorf("%s is larger than %d MiB", path, MaxPreviewSize>>20)
	}
	edit.Exists = true
	edit.Before, err = os.ReadFile(path)
	return edit, err
}

// Preview knows the write and replace tools of Claude Code and Gemini. Both
// fall back on looser matching, whose result is not predicted here.
func (defaults) Preview(tool Tool) ([]FileEdit, error) {
	in := tool.input()
	if in.FilePath == "" || tool.Kind != Write && tool.Kind != Edit {
		return nil, fmt.Errorf("cannot tell what %s would change", tool.Name)
	}
	edit, err := readForEdit(resolve(tool.Cwd, in.FilePath))
	if err != nil {
		return nil, err
	}
	after := in.Content
	if tool.Kind == Edit {
		if after, err = replaced(string(edit.Before), in); err != nil {
			return nil, fmt.Errorf("%s: %w", edit.Path, err)
		}
	}
	edit.After = []byte(after)
	return []FileEdit{edit}, nil
}

func replaced(before string, in toolInput) (string, error) {
	if in.OldString == "" {
		if before != "" {
			return "", errors.New("the edit would create a file that exists")
		}
		return in.NewString, nil
	}
	text := toLF(before)
	switch n := strings.Count(text, toLF(in.OldString)); {
	case n == 0:
		return "", errors.New("the text to replace is not in the file")
	case n > 1 && !in.ReplaceAll && !in.AllowMultiple:
		return "", fmt.Errorf("the text to replace is in the file %d times", n)
	}
	text = strings.ReplaceAll(text, toLF(in.OldString), toLF(in.NewString))
	if strings.Contains(before, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text, nil
}

func toLF(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Rewrite turns an edit into one that replaces the whole file, which also
// makes it fail if the file has changed since the preview.
func (defaults) Rewrite(tool Tool, edits []FileEdit) (json.RawMessage, error) {
	if err := checkRewrite(tool, edits); err != nil {
		return nil, err
	}
	if len(edits) != 1 || edits[0].Deletes || tool.input().FilePath == "" {
		return nil, fmt.Errorf("%s can only write one text file", tool.Name)
	}
	before, after := string(edits[0].Before), string(edits[0].After)
	if tool.Kind == Write {
		return tool.withMembers(object{"content": encode(after)})
	}
	return tool.withMembers(object{"old_string": encode(toLF(before)), "new_string": encode(toLF(after))})
}

func checkRewrite(tool Tool, edits []FileEdit) error {
	for _, edit := range edits {
		named := false
		for _, file := range tool.Files {
			named = named || file.Path == edit.Path
		}
		if !named {
			return fmt.Errorf("this %s call does not change %s", tool.Name, edit.Path)
		}
		if !utf8.Valid(edit.After) || tool.Kind == Edit && !edit.Deletes && !utf8.Valid(edit.Before) {
			return fmt.Errorf("%s is not UTF-8 text", edit.Path)
		}
	}
	return nil
}
