package proposal

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"viewport/models"
	"viewport/runner/agent"
)

func editOf(before, after string) []agent.FileEdit {
	return []agent.FileEdit{{Path: "/f", Exists: true, Before: []byte(before), After: []byte(after)}}
}

// sides gives the lines that are shown as removed and as added, by number.
func sides(file models.ProposedFile) (removed, added map[int]string) {
	removed, added = map[int]string{}, map[int]string{}
	for _, line := range file.Lines {
		switch line.Op {
		case opDel:
			removed[line.Number] = line.Text
		case opAdd:
			added[line.Number] = line.Text
		}
	}
	return removed, added
}

func without(text string, shown map[int]string, t *rapid.T) (rest string) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if want, changed := shown[number]; !changed {
			rest += line
		} else if strings.TrimRight(line, "\r\n") != want {
			t.Fatalf("line %d is shown as %q, but is %q", number, want, line)
		}
	}
	return rest
}

func TestEveryChangeIsShownAndCanBeDenied(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	text := rapid.StringMatching(`(([ab]|[c-z]|é|)(\n|\n|\r\n)){0,200}(z|)`)
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		file := Files(editOf(before, after))[0]
		removed, added := sides(file)
		if old, now := without(before, removed, t), without(after, added, t); old != now {
			t.Fatalf("a change is not shown: %q against %q", old, now)
		}
		var denials, retyped []Verdict
		for _, line := range file.Lines {
			if line.ID != 0 {
				denials = append(denials, Verdict{ID: line.ID, Deny: true})
			}
			if line.Op == opAdd {
				retyped = append(retyped, Verdict{ID: line.ID, Text: &line.Text})
			}
		}
		if got, err := Amend(editOf(before, after), denials); err != nil || before != after && len(got.Edits) > 0 {
			t.Fatalf("with every line denied: %+v, %v", got, err)
		}
		if got, err := Amend(editOf(before, after), retyped); err != nil || got.Account != "" || string(got.Edits[0].After) != after {
			t.Fatalf("with every line accepted: %+v, %v", got, err)
		}
	})
}

func TestAmend(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		verdicts      []Verdict
		want, told    string
	}{
		"a kept line stays in place": {"a\nb\nc\n", "A\nB\nC\n", []Verdict{{ID: 3, Deny: true}, {ID: 4, Deny: true}}, "A\nb\nC\n", "kept line 2"},
		"CRLF is kept":               {"a\r\n", "a\r\nb\r\n", []Verdict{{ID: 1, Text: new("x\ny")}}, "a\r\nx\r\ny\r\n", "to: x\ny"},
		"an unended line is ended":   {"a", "b", []Verdict{{ID: 1, Deny: true}}, "a\nb", "kept line 1"},
		"a line is emptied":          {"", "a\nb\n", []Verdict{{ID: 1, Text: new("")}}, "\nb\n", "from: a"},
	} {
		got, err := Amend(editOf(c.before, c.after), c.verdicts)
		if err != nil {
			t.Fatal(name, err)
		}
		if string(got.Edits[0].After) != c.want || !strings.Contains(got.Account, c.told) {
			t.Errorf("%s: got %q, %v", name, got.Edits[0].After, got.Account)
		}
	}
}

func TestAmendKeepsAFileWhoseLineIsKept(t *testing.T) {
	edits := append(editOf("", "new\n"), agent.FileEdit{Path: "/g", Exists: true, Deletes: true, Before: []byte("a\nb\n")})
	got, err := Amend(edits, []Verdict{{ID: 1, Deny: true}, {ID: 3, Deny: true}})
	if err != nil || len(got.Edits) != 1 || got.Edits[0].Deletes || string(got.Edits[0].After) != "b\n" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Amend(edits, []Verdict{{ID: 2, Text: new("x")}}); !models.Invalid.Is(err) {
		t.Errorf("editing a removal gave %v", err)
	}
}

func TestManyChangesLeaveTheLinesBetweenThemAlone(t *testing.T) {
	var before, after strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&before, "kept %d\nold\n", i)
		fmt.Fprintf(&after, "kept %d\nnew\n", i)
	}
	if file := Files(editOf(before.String(), after.String()))[0]; file.Added != 1000 || file.Removed != 1000 {
		t.Errorf("got +%d -%d, want 1000 of each", file.Added, file.Removed)
	}
}
