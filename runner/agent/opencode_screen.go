package agent

import (
	"slices"
	"strings"
)

// Observe reads the panel at the bottom, which has a bar down its left side. It is the input box or a dialog.
func (opencode) Observe(s Screen) Observation {
	rows := s.rows()
	foot := lastRow(rows, func(row string) bool { return startsWith("┃", "╹")(strings.TrimLeft(row, " ")) })
	if foot < 0 {
		return Observation{}
	}
	left, width := indent(rows[foot]), strings.Count(rows[foot], "▀")
	if beside, _, sidebar := strings.Cut(rows[len(rows)-1], "• OpenCode "); sidebar && width == 0 {
		width = len([]rune(beside)) - left - 1
	}
	inPanel := func(row string) bool { return indent(row) == left && strings.HasPrefix(row[left:], "┃") }
	top := lastRow(rows[:foot], func(row string) bool { return !inPanel(row) }) + 1
	var panel []string
	for _, row := range rows[top:foot] {
		text := []rune(row[left:])[1:]
		if width > 0 { // a sidebar may follow
			text = text[:min(width, len(text))]
		}
		panel = append(panel, trimRight(string(text)))
	}
	if inPanel(rows[foot]) {
		return opencodeDialog(panel)
	}
	// The box's last row names the mode and the model. A menu that covers it takes the cursor along.
	if len(panel) < 3 || s.CursorRow < top || s.CursorRow >= foot || strings.HasPrefix(panel[len(panel)-1], "  Shell") {
		return Observation{}
	}
	text := strings.TrimSpace(strings.Join(panel[:len(panel)-1], " "))
	hint := strings.HasPrefix(text, "Ask anything") && s.CursorCol == left+3
	below := strings.Join(rows[foot+1:], " ")
	return s.atInputBox(containsAny(below, " interrupt", "⬝", "■"), text != "" && !hint, false)
}

func opencodeDialog(panel []string) Observation {
	buttons := lastRow(panel, func(row string) bool { return containsAny(row, "Allow once   Allow always   Reject") })
	switch {
	case buttons >= 0:
		// The screen does not tell which button is chosen, so only a refusal can be sent by key.
		return menu{rows: panel[:buttons]}.blocked(PermissionDialog, nil)
	case slices.ContainsFunc(panel, func(row string) bool { return strings.Contains(row, "esc dismiss") }):
		// Nor which option, but a digit picks one.
		first := slices.IndexFunc(panel, func(row string) bool { number, _ := numbered(row); return number == 1 })
		m := menu{rows: panel}
		if first >= 0 {
			m.readNumbered(first, 1, indent(panel[first]))
		}
		return m.blocked(QuestionDialog, nil)
	}
	return Observation{}
}
