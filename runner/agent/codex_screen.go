package agent

import (
	"slices"
	"strings"
)

func (codex) Observe(s Screen) Observation {
	rows := s.rows()
	if len(rows) == 0 {
		return Observation{}
	}
	hints := strings.ToLower(rows[len(rows)-1])
	if s.status("state") == "blocked" || containsAny(hints, "esc to cancel", "esc back", "esc to go back", "esc dismiss", "enter to continue", "enter continue", "^c quit") {
		return codexDialog(s, rows)
	}

	// The start screen scatters dots over the input box.
	for i, row := range rows {
		rows[i] = trimRight(strings.Map(func(r rune) rune {
			if r >= '⠀' && r <= '⣿' {
				return ' '
			}
			return r
		}, row))
	}
	box := lastRow(rows, atMargin)
	if box < 0 || !startsWith("›", "!")(rows[box]) || !among(s.status("state"), "idle working done") {
		return Observation{}
	}
	text := strings.TrimSpace(strings.TrimPrefix(rows[box], "›"))
	suggestion := text == "Ask Codex to do anything" || rows[box][0] != '!' && s.CursorRow == box && s.CursorCol == 2
	continues := box+1 < len(rows) && rows[box+1] != ""
	latest := lastRow(rows[:box], atMargin)
	interrupted := latest >= 0 && strings.HasPrefix(rows[latest], "■ Conversation interrupted")
	return s.atInputBox(s.status("state") == "working", continues || text != "" && !suggestion, interrupted)
}

// codexDialog reads a dialog, which has no frame: it starts below the
// conversation, after two empty rows or with the question that it asks.
func codexDialog(s Screen, rows []string) Observation {
	for i, row := range rows {
		if row == "↑" || row == "↓" { // a list that scrolls
			rows[i] = ""
		}
	}
	// A prompt in the conversation carries the pointer's mark too, but no number.
	pointer := lastRow(rows, atMargin)
	if number, _ := numbered(strings.TrimPrefix(rows[max(pointer, 0)], "›")); pointer < 0 || number == 0 {
		pointer = len(rows) - 1
	}
	top := lastRow(rows[:pointer], atMargin) + 1
	asks := startsWith("  Would you like to ", "  Do you want to ", "  Implement this plan?")
	if title := slices.IndexFunc(rows[top:pointer], asks); title >= 0 && s.status("state") == "blocked" {
		top += title
	} else {
		for i := top; i+2 < pointer; i++ {
			if rows[i] == "" && rows[i+1] == "" && rows[i+2] != "" {
				top = i + 2
			}
		}
	}
	m := readMenu(rows[top:], "›")
	kind := OtherDialog
	switch {
	case s.status("kind") == "question":
		kind = QuestionDialog
	case s.status("kind") == "permission" && !strings.HasPrefix(s.status("id"), "startup/") && m.firstLabel("Yes"):
		kind = PermissionDialog
	case m.firstLabel("Yes, implement this plan"):
		kind = PlanDialog
	default:
		m.withoutDigits()
	}
	return m.blocked(kind, codexRole)
}

// codexRole gives none to "don't ask again for commands that start with", which
// saves a rule for good.
func codexRole(label string) Role {
	switch {
	case startsWith("Yes, proceed", "Yes, just this once", "Yes, implement this plan")(label):
		return RoleAllow
	case strings.HasPrefix(label, "Yes, ") && strings.HasSuffix(label, " (a)"):
		return RoleAllowSession
	case startsWith("No, and tell Codex", "No, stay in Plan mode")(label):
		return RoleDeny
	}
	return ""
}
