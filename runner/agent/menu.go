package agent

import (
	"slices"
	"strconv"
	"strings"
)

// menu is a dialog's rows, read as a list of options with a pointer at one.
type menu struct {
	// rows have a space in the pointer's place.
	rows    []string
	entries []menuEntry
	// pointed is the index of the entry with the pointer.
	pointed int
}

type menuEntry struct {
	row, number int
	// label is the entry's first row, and whole has the rows below it too.
	label, whole, keys string
}

func readMenu(rows []string, pointer string) menu {
	m := menu{rows: slices.Clone(rows)}
	at := lastRow(rows, func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), pointer+" ") })
	if at < 0 {
		return m
	}
	m.rows[at] = strings.Replace(rows[at], pointer, " ", 1)
	column := indent(m.rows[at])
	if number, _ := numbered(m.rows[at]); number > 0 {
		m.readNumbered(at, number, column)
	} else {
		m.readPlain(at, column)
	}
	m.pointed = slices.IndexFunc(m.entries, func(entry menuEntry) bool { return entry.row == at })
	return m
}

func numbered(row string) (number int, label string) {
	digits, label, _ := strings.Cut(strings.TrimSpace(row), ". ")
	number, _ = strconv.Atoi(digits) // 0 for a row without a number
	return number, strings.TrimSpace(label)
}

// readNumbered collects the entries that count on from the pointer's, both ways.
func (m *menu) readNumbered(at, current, column int) {
	for _, step := range []int{-1, 1} {
		want := current + min(step, 0)
		for i := at + min(step, 0); i >= 0 && i < len(m.rows) && want > 0; i += step {
			// A number of two digits may stand one column further left.
			if number, label := numbered(m.rows[i]); number == want && max(indent(m.rows[i])-column, column-indent(m.rows[i])) <= 1 {
				m.entries = append(m.entries, menuEntry{row: i, number: number, label: label})
				want += step
			}
		}
	}
	slices.SortFunc(m.entries, func(a, b menuEntry) int { return a.row - b.row })
	for i := range m.entries {
		entry := &m.entries[i]
		entry.whole, entry.keys = entry.label, strconv.Itoa(entry.number)
		if entry.number > 9 {
			entry.keys = moveAndEnter(entry.number - current)
		}
		for _, row := range m.rows[entry.row+1:] {
			if indent(row) <= column+1 {
				break
			}
			entry.whole += " " + strings.TrimSpace(row)
		}
	}
}

func (m *menu) readPlain(at, column int) {
	first := at
	for first > 0 && m.rows[first-1] != "" && indent(m.rows[first-1]) == column {
		first--
	}
	for i := first; i < len(m.rows) && m.rows[i] != "" && indent(m.rows[i]) == column; i++ {
		label := strings.TrimSpace(m.rows[i])
		m.entries = append(m.entries, menuEntry{row: i, label: label, whole: label, keys: moveAndEnter(i - at)})
	}
}

// withoutDigits is for a menu in which a digit only moves the pointer.
func (m *menu) withoutDigits() {
	for i := range m.entries {
		m.entries[i].keys = moveAndEnter(i - m.pointed)
	}
}

func moveAndEnter(down int) string {
	return strings.Repeat(keyUp, max(0, -down)) + strings.Repeat(keyDown, max(0, down)) + keyEnter
}

// firstLabel reports whether the first option starts with one of the prefixes.
func (m menu) firstLabel(prefixes ...string) bool {
	return len(m.entries) > 0 && startsWith(prefixes...)(m.entries[0].label)
}

// wording is the text above the options. What is below them changes with the cursor.
func (m menu) wording() string {
	rows := m.rows
	if len(m.entries) > 0 {
		rows = rows[:m.entries[0].row]
	}
	var lines []string
	for _, row := range rows {
		if line := strings.TrimFunc(row, isFrame); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// isFrame knows spaces, box drawing and blocks.
func isFrame(r rune) bool { return r == ' ' || r >= '─' && r <= '▟' }

// blocked is the Observation of the menu as a dialog. Only permissions and
// plans have roles: the options of a question are the model's words.
func (m menu) blocked(kind DialogKind, roleOf func(label string) Role) Observation {
	dialog := &Dialog{Kind: kind, Text: m.wording()}
	for _, entry := range m.entries {
		option := Option{Label: entry.label, Keys: entry.keys}
		if kind == PermissionDialog {
			option.Label = entry.whole
		}
		if kind == PermissionDialog || kind == PlanDialog {
			option.Role = roleOf(option.Label)
		}
		option.Label = strings.Join(strings.Fields(option.Label), " ")
		dialog.Options = append(dialog.Options, option)
	}
	// These two are turned down with Esc, where no option does it.
	if (kind == PermissionDialog || kind == PlanDialog) && !slices.ContainsFunc(dialog.Options, func(o Option) bool { return o.Role == RoleDeny }) {
		dialog.Options = append(dialog.Options, Option{"Cancel", keyEscape, RoleDeny})
	}
	return Observation{State: Blocked, Dialog: dialog}
}
