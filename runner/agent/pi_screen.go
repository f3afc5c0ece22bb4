package agent

import (
	"slices"
	"strings"
)

// Observe finds the input box between the last two rules. A dialog takes its place, and starts with an empty row.
func (pi) Observe(s Screen) Observation {
	rows, isRule := s.rows(), startsWith("──")
	bottom := lastRow(rows, isRule)
	top := lastRow(rows[:max(bottom, 0)], isRule)
	if top < 0 || top+1 == bottom {
		return Observation{}
	}
	inside := rows[top+1 : bottom]
	if len(inside) > 1 && inside[0] == "" {
		m := readMenu(inside, "→")
		// A call in review has its card already.
		if len(m.entries) == 0 || !strings.Contains(strings.Join(inside, " "), "enter select") || strings.HasPrefix(m.wording(), piOfferTitle) {
			return Observation{}
		}
		return m.blocked(OtherDialog, nil)
	}
	working := s.status("state") == "working" || strings.ContainsFunc(rows[top], isSpinner)
	return s.atInputBox(working, slices.ContainsFunc(inside, func(row string) bool { return row != "" }), false)
}

func isSpinner(r rune) bool { return r >= '⠀' && r <= '⣿' }
