package agent

import (
	"encoding/json"
	"errors"
	"fmt"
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
			if before := string(edit.Before); strings.Contains(before, "\r\n") {
				patch = append(patch, patchUpdate+edit.Path, "@@") // only an update keeps CRLF
				for _, line := range splitLines(toLF(before)) {
					patch = append(patch, "-"+line)
				}
			} else {
				patch = append(patch, patchAdd+edit.Path)
			}
			for _, line := range splitLines(toLF(string(edit.After))) {
				patch = append(patch, "+"+line)
			}
		}
	}
	if patch == nil {
		return nil, errors.New("the patch would change nothing")
	}
	return tool.withMembers(object{"command": encode(patchBegin + "\n" + strings.Join(patch, "\n") + "\n" + patchEnd + "\n")})
}
