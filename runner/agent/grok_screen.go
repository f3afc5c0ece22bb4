package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var grokOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*┃\s+(\d) \([●○]\) (.*)`) })

// Observe finds a framed input box with the cursor in it, or in its place a dialog with a bar down its left side.
func (grok) Observe(s Screen) Observation {
	rows := s.rows()
	marked := func(mark string) func(string) bool {
		return func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), mark) }
	}
	bottom := lastRow(rows, marked("╰"))
	if last := lastRow(rows, marked("┃")); last > bottom {
		top := lastRow(rows[:last], func(row string) bool { return !marked("┃")(row) })
		return grokDialog(rows[top+1 : last+1])
	}
	top := lastRow(rows[:max(bottom, 0)], marked("╭"))
	if top < 0 || s.CursorRow <= top || s.CursorRow >= bottom {
		return Observation{}
	}
	text := strings.TrimFunc(strings.Join(rows[top+1:bottom], " "), isFrame)
	suggestion := bottom == top+2 && marked("│ ❯")(rows[top+1]) && s.CursorCol == indent(rows[top+1])+4
	working := strings.ContainsFunc(s.Title, isSpinner) ||
		slices.ContainsFunc(rows[max(0, top-3):top], func(row string) bool { return strings.HasSuffix(row, "[stop]") })
	return s.atInputBox(working, text != "❯" && !suggestion, false)
}

// grokDialog gives no role to the first option, which is chosen at the start and turns all approvals off.
func grokDialog(rows []string) Observation {
	m := menu{rows: rows}
	for i, row := range rows {
		if match := grokOption().FindStringSubmatch(row); match != nil {
			m.entries = append(m.entries, menuEntry{row: i, label: match[2], whole: match[2], keys: match[1]})
		}
	}
	if !m.firstLabel("Yes") {
		return m.blocked(OtherDialog, nil)
	}
	// The refusal opens a field for a reason, so the dialog is dismissed instead.
	if last := &m.entries[len(m.entries)-1]; strings.HasPrefix(last.label, "No, reject") {
		last.label, last.whole, last.keys = "Cancel", "Cancel", keyCtrlC
	}
	return m.blocked(PermissionDialog, func(label string) Role {
		return map[string]Role{
			"Yes": RoleAllow, "Yes, proceed": RoleAllow, "Yes, allow all edits during this session": RoleAllowSession, "Cancel": RoleDeny,
		}[label]
	})
}
