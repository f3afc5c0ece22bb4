package demo

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// The agent as a whole is tested through its adapter, in package agent.

func TestParseScript(t *testing.T) {
	for script, want := range map[string]string{
		"write a two words":          `[{write ["a" "two words\n"] false}]`,
		`ask write 'a b' $'1\n2\n'`:  `[{write ["a b" "1\n2\n"] true}]`,
		"shell echo $HOME > a":       `[{shell ["echo $HOME > a"] false}]`,
		"shell 'echo a > b'":         `[{shell ["echo a > b"] false}]`,
		"Please:\n  say it's done\n": `[{say ["it's done"] false}]`,
		"write a 1\nawait":           `[{say ["I cannot follow \"await\": await takes PATH."] false}]`,
	} {
		var steps []string
		for _, s := range parseScript(script) {
			steps = append(steps, fmt.Sprintf("{%s %q %t}", s.verb, s.args, s.asks))
		}
		if got := fmt.Sprint(steps); got != want {
			t.Errorf("%q gives %s, want %s", script, got, want)
		}
	}
}

func TestReadKeys(t *testing.T) {
	keys := make(chan key)
	go readKeys(iotest.DataErrReader(strings.NewReader("é\x1b[A\x1b\r\x1b[200~a~\r\x1b\x1b[201~\r\x1b")), keys)
	var got []key
	for k := range keys {
		got = append(got, k)
	}
	want := []key{{"é", false}, {"\x1b[A", false}, {"\x1b\r", false}, {"a~\n\x1b", true}, {"\r", false}, {"\x1b", false}}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
