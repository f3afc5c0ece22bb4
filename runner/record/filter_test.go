package record

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestFoldJoinsEveryCaseOfALetter(t *testing.T) {
	for r := range rune(0x1f000) {
		other := unicode.SimpleFold(r)
		// A few letters are encoded twice and have no other case.
		if other == r || !unicode.IsUpper(r) && !unicode.IsUpper(other) && unicode.ToUpper(r) == r && unicode.ToLower(r) == r {
			continue
		}
		if a, b := Fold(nil, []byte(string(r))), Fold(nil, []byte(string(other))); !bytes.Equal(a, b) {
			t.Errorf("%q folds to %q, but %q to %q", r, a, other, b)
		}
	}
}

func TestFilterPassesEverySubstring(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []rune(rapid.StringMatching(`([\x00-\x7f]{0,20}|\pL|.){1,30}.`).Draw(t, "text"))
		folded := Fold(nil, []byte(string(text)))
		var oneByOne []byte
		for _, r := range text {
			oneByOne = Fold(oneByOne, []byte(string(r)))
		}
		if !bytes.Equal(folded, oneByOne) || utf8.RuneCount(folded) != len(text) {
			t.Fatalf("folded to %q, but letter by letter to %q", folded, oneByOne)
		}
		from := rapid.IntRange(0, len(text)-1).Draw(t, "from")
		part := string(text[from:rapid.IntRange(from+1, len(text)).Draw(t, "to")])
		if !NewProbe(Fold(nil, []byte(part))).Passes(newFilter([]byte(string(text)))) {
			t.Fatalf("the filter rules out %q", part)
		}
	})
}

func TestFilterRulesOutMostIdentifiers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var log []byte
	for range 3000 {
		log = fmt.Appendf(log, "INFO request handled id=%08x\n", random.Uint32())
	}
	filter, passed := newFilter(log), 0
	for range 1000 {
		if NewProbe(fmt.Appendf(nil, "%08x", random.Uint32())).Passes(filter) {
			passed++
		}
	}
	if passed > 50 || len(filter) > len(log)/5 {
		t.Errorf("a filter of %d bytes for %d passes %d of 1000 absent identifiers", len(filter), len(log), passed)
	}
}
