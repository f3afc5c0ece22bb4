package agent

import (
	"slices"
	"strings"
)

func (gemini) Observe(s Screen) Observation {
	rows := s.rows()
	top, bottom := geminiInputBox(rows)
	if top < 0 {
		return geminiDialog(s, rows)
	}
	if strings.HasPrefix(s.Title, "✋") {
		return Observation{}
	}
	// Between the conversation and the box are a status line, a rule and the mode.
	status := max(0, lastRow(rows[:top], startsWith("──"))-1)
	working := startsWith("✦", "⏲")(s.Title) || !strings.HasPrefix(s.Title, "◇") && strings.Contains(rows[status], "(esc to cancel")

	text := strings.TrimSpace(strings.Join(rows[top+1:bottom], ""))
	empty := text[0] != '!' && strings.HasPrefix(strings.TrimSpace(text[1:]), "Type your message or @path")
	// Esc cancels a tool whose hook waits, but Gemini stays at work until that hook ends.
	if said := rows[:status]; working && strings.Contains(rows[status], "Executing Hook") &&
		lastRow(said, startsWith("ℹ Request cancelled")) > lastRow(said, startsWith("▀▀", "> ", " > ")) {
		return Observation{State: Working, Draft: !empty, Interrupted: true}
	}
	latest := lastRow(rows[:status+1], func(row string) bool { return atMargin(row) && !strings.HasPrefix(row, "Press Ctrl+O") })
	seen := s.atInputBox(working, !empty, latest >= 0 && strings.HasPrefix(rows[latest], "ℹ Request cancelled"))
	if seen.Draft {
		seen.BlankEnd = bottom - 1 - lastRow(rows[:bottom], func(row string) bool { return strings.TrimSpace(row) != "" })
	}
	return seen
}

// geminiInputBox returns the rows of the box's edges, or -1. Earlier prompts are
// drawn alike, but only the box comes after a rule and has nothing of the
// conversation below it.
func geminiInputBox(rows []string) (top, bottom int) {
	bottom = lastRow(rows, atMargin)
	top = lastRow(rows[:max(bottom, 0)], atMargin)
	isEdge := startsWith("▄▄", "▀▀", "──")
	if top < 0 || !isEdge(rows[top]) || !isEdge(rows[bottom]) || !startsWith(" >", " *", " !")(rows[top+1]) {
		return -1, -1
	}
	above := lastRow(rows[:top], atMargin)
	if above < 0 || !strings.HasPrefix(rows[above], "──") || slices.ContainsFunc(rows[bottom:], startsWith(" ╭")) {
		return -1, -1
	}
	return top, bottom
}

// geminiDialog reads the frame that ends the screen when a dialog has taken the
// place of the input box.
func geminiDialog(s Screen, rows []string) Observation {
	end := len(rows) - 1
	if end < 0 || !startsWith("╰", " ╰")(rows[end]) {
		return Observation{}
	}
	margin := rows[end][:indent(rows[end])]
	inside := slices.Clone(rows[lastRow(rows, startsWith(margin+"╭"))+1 : end])
	for i, row := range inside {
		inside[i] = trimRight(strings.TrimSuffix(strings.TrimPrefix(row, margin+"│"), "│"))
	}
	m := readMenu(inside, "●")
	title, _, _ := strings.Cut(m.wording(), "\n")
	waits := strings.HasPrefix(s.Title, "✋")
	kind := OtherDialog
	switch {
	case title == "Answer Questions":
		kind = QuestionDialog
	case m.firstLabel("Allow once"):
		kind = PermissionDialog
	case m.firstLabel("Yes, automatically accept edits"):
		kind = PlanDialog
	case !waits && len(m.entries) == 0 && !containsAny(m.wording(), "Esc to", "Enter to"):
		return Observation{} // a tool's output, with the box not yet drawn below it
	}
	return m.blocked(kind, geminiRole)
}

func geminiRole(label string) Role {
	switch label {
	case "Allow once", "Yes, manually accept edits":
		return RoleAllow
	case "Allow for this session", "Allow tool for this session":
		return RoleAllowSession
	case "No, suggest changes (esc)":
		return RoleDeny
	}
	return ""
}
