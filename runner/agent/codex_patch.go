package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The markers of the format that Codex's apply_patch takes.
const (
	patchBegin  = "*** Begin Patch"
	patchEnd    = "*** End Patch"
	patchAdd    = "*** Add File: "
	patchDelete = "*** Delete File: "
	patchUpdate = "*** Update File: "
	patchMove   = "*** Move to: "
	patchEOF    = "*** End of File"
)

// patchSection is what a patch says about one file.
type patchSection struct {
	marker, path, moveTo string
	lines                []string
}

func patchSections(tool Tool) []patchSection {
	var sections []patchSection
	for _, line := range strings.Split(toLF(tool.input().Command), "\n") {
		last := len(sections) - 1
		header := strings.TrimSpace(line)
		if last >= 0 && sections[last].marker == patchUpdate {
			header = trimRight(line) // there, a leading space marks a line of context
		}
		if header == patchEnd {
			break
		}
		name, path, _ := strings.Cut(header, ": ")
		switch marker := name + ": "; {
		case marker == patchAdd || marker == patchDelete || marker == patchUpdate:
			sections = append(sections, patchSection{marker: marker, path: resolve(tool.Cwd, path)})
		case last >= 0 && marker == patchMove:
			sections[last].moveTo = resolve(tool.Cwd, path)
		case last >= 0:
			sections[last].lines = append(sections[last].lines, line)
		}
	}
	return sections
}

func trimRight(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) }

// describePatch lists the patch's files, and returns Write if it only adds.
func describePatch(tool *Tool) ToolKind {
	kind := Write
	for _, section := range patchSections(*tool) {
		file := File{section.path, Write}
		if section.marker != patchAdd {
			file.Kind, kind = Edit, Edit
		}
		tool.Files = append(tool.Files, file)
		if section.moveTo != "" {
			tool.Files = append(tool.Files, File{section.moveTo, Edit})
		}
	}
	return kind
}

// Preview shows a move as a deletion and a write.
func (codex) Preview(tool Tool) ([]FileEdit, error) {
	sections := patchSections(tool)
	if tool.Name != "apply_patch" || len(sections) == 0 {
		return nil, fmt.Errorf("cannot tell what %s would change", tool.Name)
	}
	var edits []FileEdit
	index := map[string]int{}
	for _, file := range tool.Files {
		if _, seen := index[file.Path]; seen {
			continue
		}
		edit, err := readForEdit(file.Path)
		if err != nil {
			return nil, err
		}
		edit.After, edit.Deletes = edit.Before, !edit.Exists
		index[file.Path] = len(edits)
		edits = append(edits, edit)
	}
	for _, section := range sections {
		edit := &edits[index[section.path]]
		after, err := section.apply(*edit)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", section.path, err)
		}
		edit.After, edit.Deletes = nil, true
		if section.moveTo != "" {
			edit = &edits[index[section.moveTo]]
		}
		if section.marker != patchDelete {
			edit.After, edit.Deletes = []byte(after), false
		}
	}
	return edits, nil
}

// apply returns the file's content after the section, given the file so far.
func (s patchSection) apply(file FileEdit) (string, error) {
	switch {
	case s.marker == patchAdd:
		var content strings.Builder
		for _, line := range s.lines {
			text, ok := strings.CutPrefix(line, "+")
			if !ok {
				return "", fmt.Errorf("unexpected line %q in a new file", line)
			}
			content.WriteString(text + "\n")
		}
		return content.String(), nil
	case file.Deletes:
		return "", errors.New("no such file")
	case s.marker == patchDelete:
		return "", nil
	}
	return applyHunks(string(file.After), patchHunks(s.lines))
}

type patchHunk struct {
	// anchor is a line that the hunk comes after.
	anchor   string
	old, new []string
	atEnd    bool
}

func patchHunks(lines []string) []patchHunk {
	var hunks []patchHunk
	for _, line := range lines {
		anchor, starts := strings.CutPrefix(line, "@@")
		if starts {
			hunks = append(hunks, patchHunk{anchor: strings.TrimPrefix(anchor, " ")})
			continue
		}
		if hunks == nil {
			hunks = []patchHunk{{}}
		}
		hunk := &hunks[len(hunks)-1]
		switch {
		case trimRight(line) == patchEOF:
			hunk.atEnd = true
		case strings.HasPrefix(line, "+"):
			hunk.new = append(hunk.new, line[1:])
		case strings.HasPrefix(line, "-"):
			hunk.old = append(hunk.old, line[1:])
		default:
			line = strings.TrimPrefix(line, " ")
			hunk.old, hunk.new = append(hunk.old, line), append(hunk.new, line)
		}
	}
	return hunks
}

func applyHunks(content string, hunks []patchHunk) (string, error) {
	rest := splitLines(content)
	var done, appended []string
	for _, hunk := range hunks {
		if hunk.anchor != "" {
			at := seekLines(rest, []string{hunk.anchor}, false)
			if at < 0 {
				return "", fmt.Errorf("the line %q is not in the file", hunk.anchor)
			}
			done, rest = append(done, rest[:at+1]...), rest[at+1:]
		}
		if len(hunk.old) == 0 {
			appended = append(appended, hunk.new...)
			continue
		}
		at := seekLines(rest, hunk.old, hunk.atEnd)
		if last := len(hunk.old) - 1; at < 0 && last > 0 && hunk.old[last] == "" {
			// A blank line that only separates hunks.
			hunk.old = hunk.old[:last]
			if n := len(hunk.new); n > 0 && hunk.new[n-1] == "" {
				hunk.new = hunk.new[:n-1]
			}
			at = seekLines(rest, hunk.old, hunk.atEnd)
		}
		if at < 0 {
			return "", fmt.Errorf("the lines from %q on are not in the file", hunk.old[0])
		}
		done, rest = append(append(done, rest[:at]...), hunk.new...), rest[at+len(hunk.old):]
	}
	lines := slices.Concat(done, rest, appended)
	if len(lines) > 0 && lines[len(lines)-1] != "" {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n"), nil
}

func splitLines(content string) []string {
	if content == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}

// seekLines finds want as Codex does: exactly, or else ignoring white space.
func seekLines(lines, want []string, atEnd bool) int {
	first := 0
	if atEnd {
		first = max(0, len(lines)-len(want))
	}
	for _, trim := range []func(string) string{func(s string) string { return s }, trimRight, strings.TrimSpace} {
		for at := first; at+len(want) <= len(lines); at++ {
			if slices.EqualFunc(lines[at:at+len(want)], want, func(a, b string) bool { return trim(a) == trim(b) }) {
				return at
			}
		}
	}
	return -1
}

// Rewrite writes each file whole, as adding a file replaces one that exists. A
// patch always ends a file with a newline.
func (codex) Rewrite(tool Tool, edits []FileEdit) (json.RawMessage, error) {
	if err := checkRewrite(tool, edits); err != nil {
		return nil, err
	}
	var patch []string
	for _, edit := range edits {
		switch {
		case edit.Deletes && edit.Exists:
			patch = append(patch, patchDelete+edit.Path)
		case !edit.Deletes && (!edit.Exists || string(edit.After) != string(edit.Before)):
			patch = append(patch, patchAdd+edit.Path)
			for _, line := range splitLines(string(edit.After)) {
				patch = append(patch, "+"+line)
			}
		}
	}
	if patch == nil {
		return nil, errors.New("the patch would change nothing")
	}
	return tool.withMembers(object{"command": encode(patchBegin + "\n" + strings.Join(patch, "\n") + "\n" + patchEnd + "\n")})
}
