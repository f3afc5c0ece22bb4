package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const byteOrderMark = "\ufeff"

type piInput struct {
	Path    string   `json:"path"`
	Content string   `json:"content"`
	Command string   `json:"command"`
	Edits   []piEdit `json:"edits"`
}

type piEdit struct {
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

func piInputOf(tool Tool) (in piInput) {
	DecodeInput(tool.Input, &in)
	return in
}

func describePiTool(tool *Tool) {
	kind := OtherTool
	switch {
	case tool.Name == "write":
		kind = Write
	case tool.Name == "edit":
		kind = Edit
	case among(tool.Name, "bash powershell"):
		kind = Shell
	case among(tool.Name, "read grep find ls"):
		kind = Read
	}
	if path := piInputOf(*tool).Path; path != "" && (kind == Write || kind == Edit) {
		tool.Files = []File{{resolve(tool.Cwd, piPath(path)), kind}}
	}
	tool.describe(kind)
}

// piPath reads a path as Pi's tools do.
func piPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	if address, err := url.Parse(path); err == nil && strings.HasPrefix(path, "file://") {
		return address.Path
	}
	return path
}

// Preview does not predict the looser matching that Pi falls back on.
func (pi) Preview(tool Tool) ([]FileEdit, error) {
	if len(tool.Files) != 1 {
		return nil, fmt.Errorf("cannot tell what %s would change", tool.Name)
	}
	edit, err := readForEdit(tool.Files[0].Path)
	if err != nil {
		return nil, err
	}
	in := piInputOf(tool)
	if tool.Kind == Edit {
		if in.Content, err = piReplaced(string(edit.Before), in.Edits); err != nil {
			return nil, fmt.Errorf("%s: %w", edit.Path, err)
		}
	}
	edit.After = []byte(in.Content)
	return []FileEdit{edit}, nil
}

// piReplaced looks for every text in the file as it was before any is replaced.
func piReplaced(before string, edits []piEdit) (string, error) {
	type span struct {
		start, end int
		text       string
	}
	text := toLF(before)
	var spans []span
	for _, edit := range edits {
		old := toLF(edit.OldText)
		if n := strings.Count(text, old); n != 1 || old == "" {
			return "", fmt.Errorf("a text to replace is in the file %d times", n)
		}
		start := strings.Index(text, old)
		spans = append(spans, span{start, start + len(old), toLF(edit.NewText)})
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var after strings.Builder
	done := 0
	for _, s := range spans {
		if s.start < done {
			return "", errors.New("two of the texts to replace overlap")
		}
		after.WriteString(text[done:s.start] + s.text)
		done = s.end
	}
	after.WriteString(text[done:])
	if first, _, ends := strings.Cut(before, "\n"); ends && strings.HasSuffix(first, "\r") {
		return strings.ReplaceAll(after.String(), "\n", "\r\n"), nil
	}
	return after.String(), nil
}

// Rewrite turns an edit into one that replaces the whole file. Pi keeps its line ends and byte order mark.
func (pi) Rewrite(tool Tool, edits []FileEdit) (json.RawMessage, error) {
	if err := checkOneFile(tool, edits); err != nil {
		return nil, err
	}
	if tool.Kind == Write {
		return tool.withMembers(object{"content": encode(string(edits[0].After))})
	}
	return tool.withMembers(object{"edits": encode([]piEdit{{plainText(edits[0].Before), plainText(edits[0].After)}})})
}

func checkOneFile(tool Tool, edits []FileEdit) error {
	if len(edits) != 1 || edits[0].Deletes {
		return fmt.Errorf("%s can only write one text file", tool.Name)
	}
	return checkRewrite(tool, edits)
}

func plainText(content []byte) string {
	return strings.TrimPrefix(toLF(string(content)), byteOrderMark)
}
