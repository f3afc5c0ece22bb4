package agent

import (
	"slices"
	"strings"
)

func (claude) Observe(s Screen) Observation {
	rows := s.rows()
	isRule := startsWith("──", "▔▔")
	bottom := lastRow(rows, isRule)
	top := lastRow(rows[:max(bottom, 0)], isRule)
	if top >= 0 && startsWith("❯", "!")(rows[top+1]) && !slices.ContainsFunc(rows[top+2:bottom], atMargin) {
		return claudeInputBox(s, rows, top, bottom)
	}

	if lastRow(rows, func(row string) bool { return atMargin(row) && !strings.HasPrefix(row, "╌") }) != bottom {
		bottom = -1 // that rule is part of the history
	}
	m := readMenu(rows[bottom+1:], "❯")
	hints := strings.ToLower(strings.Join(m.rows[max(0, len(m.rows)-2):], " "))
	// The top of a tall dialog is off screen, but the dashes under its subject are not.
	framed := (bottom >= 0 || lastRow(rows, startsWith("╌")) > lastRow(rows, startsWith("●", "⏺", "❯"))) &&
		containsAny(hints, "esc to cancel", "esc to close", "esc to exit", "enter to ")
	// Set-up screens come before there is a title or a conversation.
	setUp := s.Title == "" && len(m.entries) > 1 && m.entries[0].number == 1 && lastRow(rows, startsWith("●", "⏺", "❯")) < 0
	if !framed && !setUp && s.status("state") != "blocked" {
		return Observation{}
	}
	return m.blocked(claudeDialogKind(s, m), claudeRole)
}

func claudeInputBox(s Screen, rows []string, top, bottom int) Observation {
	if s.status("state") == "blocked" {
		return Observation{}
	}
	footer := strings.Join(rows[bottom+1:], "\n")
	working := s.status("state") == "working" || startsWith("◐", "◑", "◒", "◓")(s.Title) || strings.Contains(footer, "esc to interrupt")

	text := strings.TrimSpace(strings.TrimPrefix(strings.Join(rows[top+1:bottom], ""), "❯"))
	suggestion := rows[top+1][0] != '!' && bottom == top+2 && s.CursorRow == top+1 && s.CursorCol == 2

	latest := rows[max(0, lastRow(rows[:top], atMargin)):top]
	interrupted := slices.ContainsFunc(latest, startsWith("∷ Interrupted · What should", "  ⎿  Interrupted · What should", "  ⎿  Rejected "))
	return s.atInputBox(working, text != "" && !suggestion, interrupted)
}

func claudeDialogKind(s Screen, m menu) DialogKind {
	lines := strings.Split(m.wording(), "\n")
	asks := startsWith("Ask · ")
	switch {
	case s.status("kind") == "question" || asks(lines[0]) || len(lines) > 1 && strings.HasPrefix(lines[0], "Planning: ") && asks(lines[1]):
		return QuestionDialog
	case !m.firstLabel("Yes"):
		return OtherDialog
	case lines[0] == "Ready to code?" || lines[0] == "Exit plan mode?" || lines[len(lines)-1] == "Would you like to proceed?":
		return PlanDialog
	case slices.ContainsFunc(lines[max(0, len(lines)-2):], startsWith("Do you want to ")):
		return PermissionDialog
	}
	return OtherDialog
}

// claudeRole gives none to options that save a rule or start auto mode.
func claudeRole(label string) Role {
	switch {
	case label == "Yes" || label == "Yes, manually approve edits":
		return RoleAllow
	case strings.HasPrefix(label, "Yes, ") && strings.Contains(label, "this session") && !strings.Contains(label, "don't ask again"):
		return RoleAllowSession
	case label == "No":
		return RoleDeny
	}
	return ""
}
