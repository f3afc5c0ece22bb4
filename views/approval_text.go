package views

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"viewport/models"
	"viewport/runner/diff"
)

// maxEditedLines keeps the editor's form within what a phone can draw and a request can carry.
const maxEditedLines = 2000

// proposedLinesShown is small for the first stretch, which is sent again with every change to the cards.
func proposedLinesShown(from int) int {
	if from == 0 {
		return 300
	}
	return 3000
}

func approvalURL(prefix string, approval *models.Approval, rest string) string {
	return fmt.Sprint(prefix, "/approvals/", approval.ID, rest)
}

func approvalTitle(approval *models.Approval) string {
	kind := approval.Kind
	switch kind {
	case "dialog":
		kind = approval.Detail.Dialog.Kind
	case "read", "other":
		return "Use " + clip(string(approval.Tool), 60) + "?"
	}
	return cmp.Or(map[string]string{
		"shell": "Run this command?", "write": "Write this file?", "edit": "Make this edit?",
		"question": "Answer the agent", "plan": "Go ahead with this plan?", "permission": "Allow this?",
	}[kind], "The agent is waiting")
}

func approvalOrigin(approval *models.Approval) (origin string) {
	if approval.Tool != "" {
		origin = string(approval.Tool) + " · "
	}
	if approval.Turn > 0 {
		origin += fmt.Sprint("turn ", approval.Turn, " · ")
	}
	return origin
}

func editable(approval *models.Approval) bool {
	changed := 0
	for _, file := range approval.Detail.Files {
		changed += file.Added + file.Removed
	}
	return approval.Detail.Editable && changed <= maxEditedLines
}

// revealed spells out the characters that could hide a part of a text, or reorder it.
func revealed(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = diff.Visible(line)
	}
	return strings.Join(lines, "\n")
}

// unframed drops the frames and spare rows of a screen, so that it can wrap on a phone.
func unframed(screen string) string {
	isFrame := func(r rune) bool { return r == ' ' || r >= '─' && r <= '▟' }
	rows := strings.Split(screen, "\n")
	for i, row := range rows {
		if _, inside, framed := strings.Cut(row, "│"); framed && strings.HasPrefix(strings.TrimSpace(row), "│") {
			row = inside
		}
		rows[i] = strings.TrimRightFunc(row, isFrame)
	}
	rows = slices.CompactFunc(rows, func(a, b string) bool { return a == "" && b == "" })
	return strings.Trim(strings.Join(rows, "\n"), "\n")
}

// otherMembers lists what a shell call's input says beside its command, such as the folder or the agent's reason.
func otherMembers(approval *models.Approval) (lines []string) {
	var members map[string]any
	_ = json.Unmarshal(approval.Input, &members) // a shell call's input is an object
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if value := members[name]; name != "command" && value != nil {
			lines = append(lines, fmt.Sprint(name, ": ", value))
		}
	}
	return lines
}

func indented(input json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Indent(&text, input, "", "  ") // a tool with no input shows none
	return text.String()
}

// removalsFirst puts lines that are stored in pairs in the order of an ordinary diff.
func removalsFirst(lines []models.ProposedLine) []models.ProposedLine {
	lines = slices.Clone(lines)
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && lines[end].ID != 0 {
			end++
		}
		slices.SortStableFunc(lines[start:end], func(a, b models.ProposedLine) int { return cmp.Compare(b.Op, a.Op) })
		start = end
	}
	return lines
}

func lineLabel(line models.ProposedLine) string {
	if line.Op == "add" {
		return fmt.Sprint("Add line ", line.Number)
	}
	return fmt.Sprint("Remove line ", line.Number)
}

// verbatim keeps a phone's keyboard from changing code.
func verbatim() templ.Attributes {
	return templ.Attributes{"spellcheck": "false", "autocapitalize": "off", "autocorrect": "off", "autocomplete": "off"}
}
