package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/aymanbagabas/go-udiff"
)

const piJournalDir = ".pi/diff-review"

// piDecision is a line of decisions.jsonl, in the form that DiffViewer's extension gave it.
type piDecision struct {
	Time    string `json:"ts"`
	Tool    string `json:"toolName"`
	Path    string `json:"path"`
	Action  string `json:"action"`
	Summary struct {
		Accepted    int `json:"accepted"`
		Denied      int `json:"denied"`
		Edited      int `json:"edited"`
		Added       int `json:"added"`
		Removed     int `json:"removed"`
		ChangedRows int `json:"changedRows"`
	} `json:"summary"`
	Lines []piLine `json:"decisions"`
}

type piLine struct {
	Kind     string `json:"kind"`
	OldLine  int    `json:"oldLine,omitempty"`
	NewLine  int    `json:"newLine,omitempty"`
	Decision string `json:"decision"`
	Edited   bool   `json:"edited"`
}

// Record notes decisions on writes and edits. One that cannot be previewed has no lines.
func (p pi) Record(dir string, tool Tool, a Answer) error {
	if len(tool.Files) != 1 {
		return nil
	}
	d := piDecision{
		Time: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), Tool: tool.Name, Path: piInputOf(tool).Path,
		Action: "accepted", Lines: []piLine{},
	}
	proposed, _ := p.Preview(tool)
	final := proposed
	switch {
	case a.Decision == Deny && len(proposed) == 1 && !proposed[0].Exists:
		d.Action = "deleted-new-file"
	case a.Decision == Deny:
		d.Action = "restored"
	case a.Input != nil:
		d.Action = "partially-applied"
		final, _ = p.Preview(tool.as(a.Input))
	}
	if len(proposed) == 1 && len(final) == 1 {
		result := final[0].After
		if a.Decision == Deny {
			result = final[0].Before
		}
		d.judgeLines(string(proposed[0].Before), string(proposed[0].After), string(result))
	}
	if err := d.write(dir); err != nil {
		return fmt.Errorf("write %s: %w", piJournalDir, err)
	}
	return nil
}

// hunk has the numbers of the lines that one change removes and adds.
type hunk struct{ removed, added []int }

func hunksOf(before, after string) (hunks []hunk) {
	old, now, done := 0, 0, 0
	number := func(text string, count *int) (numbers []int) {
		for range strings.Lines(text) {
			*count++
			numbers = append(numbers, *count)
		}
		return numbers
	}
	for _, edit := range udiff.Lines(before, after) {
		same := strings.Count(before[done:edit.Start], "\n")
		old, now, done = old+same, now+same, edit.End
		hunks = append(hunks, hunk{number(before[edit.Start:edit.End], &old), number(edit.New, &now)})
	}
	return hunks
}

// judgeLines tells from the final text what became of each proposed line.
func (d *piDecision) judgeLines(before, proposed, final string) {
	removed, added := map[int]bool{}, map[int]bool{}
	for _, h := range hunksOf(before, final) {
		for _, line := range h.removed {
			removed[line] = true
		}
		for _, line := range h.added {
			added[line] = true
		}
	}
	// A proposed line that is gone was edited if a new line stands in its place.
	edited := map[int]bool{}
	for _, h := range hunksOf(proposed, final) {
		replacements := 0
		for _, line := range h.added {
			if added[line] {
				replacements++
			}
		}
		for i, line := range h.removed {
			edited[line] = i < replacements
		}
	}
	for _, h := range hunksOf(before, proposed) {
		for _, line := range h.removed {
			d.Summary.Removed++
			d.add(piLine{Kind: "removed", OldLine: line}, removed[line])
		}
		for _, line := range h.added {
			d.Summary.Added++
			replaced, gone := edited[line]
			d.add(piLine{Kind: "added", NewLine: line, Edited: replaced}, !gone)
		}
	}
}

func (d *piDecision) add(line piLine, accepted bool) {
	count := &d.Summary.Denied
	switch line.Decision = "deny"; {
	case accepted:
		line.Decision, count = "accept", &d.Summary.Accepted
	case line.Edited:
		line.Decision, count = "edit", &d.Summary.Edited
	}
	*count++
	d.Summary.ChangedRows++
	d.Lines = append(d.Lines, line)
}

// write follows no link, since a repository can plant one that leads to any file.
func (d *piDecision) write(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, folder := range []string{filepath.Dir(piJournalDir), piJournalDir} {
		if err := checkType(root, folder, fs.ModeDir); err != nil {
			return err
		}
		if err := root.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	s := d.Summary
	latest := fmt.Sprintf("# Latest review\n\nFile: %q\n\n- Accepted: %d\n- Denied: %d\n- Edited: %d\n- Added: %d\n- Removed: %d\n- Changed rows: %d\n",
		d.Path, s.Accepted, s.Denied, s.Edited, s.Added, s.Removed, s.ChangedRows)
	_ = writeJournalFile(root, ".gitignore", os.O_EXCL, "/.gitignore\n/decisions.jsonl\n/latest.md\n") // one that exists is the user's
	return errors.Join(
		writeJournalFile(root, "decisions.jsonl", os.O_APPEND, string(encode(d))+"\n"),
		writeJournalFile(root, "latest.md", os.O_TRUNC, latest))
}

func checkType(root *os.Root, name string, want fs.FileMode) error {
	if info, err := root.Lstat(name); err == nil && info.Mode().Type() != want {
		return fmt.Errorf("%s is a link or of the wrong kind", name)
	}
	return nil
}

func writeJournalFile(root *os.Root, name string, flag int, text string) error {
	name = filepath.Join(piJournalDir, name)
	if err := checkType(root, name, 0); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK|flag, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
