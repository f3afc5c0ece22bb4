package proposal

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
)

// Verdict denies or rewrites one changed line. A line with none is accepted.
type Verdict struct {
	ID   int     `json:"id"`
	Deny bool    `json:"deny"` // an added line is left out, and a removed one is kept
	Text *string `json:"text"` // takes the place of an added line
}

// Amendment is a proposal after the verdicts on its lines.
type Amendment struct {
	Edits   []agent.FileEdit // those that still change something
	Account string           // tells the agent what was changed, and is empty if nothing was
}

// Amend applies verdicts to the lines that Files gives for the same edits.
func Amend(edits []agent.FileEdit, verdicts []Verdict) (Amendment, error) {
	byID := map[int]Verdict{}
	for _, verdict := range verdicts {
		byID[verdict.ID] = verdict
	}
	var amended Amendment
	for i, lines := range compare(edits) {
		edit := edits[i]
		after, account, err := amendLines(lines, byID)
		if err != nil {
			return amended, err
		}
		if account != "" {
			amended.Account += "In " + edit.Path + ":\n" + account
			if edit.After, edit.Deletes = after, false; bytes.Equal(after, edit.Before) {
				continue
			}
		}
		amended.Edits = append(amended.Edits, edit)
	}
	for id := range byID {
		return amended, models.Invalid.Errorf("bad_line", "No changed line has the id %d. The ids are in the approval's detail.files.", id)
	}
	return amended, nil
}

// amendLines takes the verdicts that it uses out of byID.
func amendLines(lines []line, byID map[int]Verdict) (after []byte, account string, err error) {
	var told strings.Builder
	newline, unended := "\n", false
	for _, l := range lines {
		var verdict Verdict
		if l.changed() {
			verdict = byID[l.ID]
			delete(byID, l.ID)
		}
		newline = cmp.Or(l.end, newline)
		switch {
		case l.Op == opDel && verdict.Text != nil:
			return nil, "", models.Invalid.Errorf("bad_line", "The line with id %d is a removal, which can be denied but not edited.", l.ID)
		case l.Op == opDel && !verdict.Deny:
			continue
		case l.Op == opDel:
			fmt.Fprintf(&told, "- kept line %d, which you removed: %s\n", l.Number, l.Text)
		case verdict.Deny:
			fmt.Fprintf(&told, "- left out your line %d: %s\n", l.Number, l.Text)
			continue
		case verdict.Text != nil && unixLines(*verdict.Text) != unixLines(l.Text):
			fmt.Fprintf(&told, "- changed your line %d from: %s\n  to: %s\n", l.Number, l.Text, unixLines(*verdict.Text))
			l.Text = strings.ReplaceAll(unixLines(*verdict.Text), "\n", newline)
		}
		if unended {
			after = append(after, newline...)
		}
		after, unended = append(append(after, l.Text...), l.end...), l.end == ""
	}
	return after, told.String(), nil
}

// unixLines spells line ends as a browser's text field gives them back.
func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
