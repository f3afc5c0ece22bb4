package evidence

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"viewport/runner/record"
)

// suspicion is what a search of a whole block says of one line, which spares most lines a closer look.
type suspicion int

const (
	possible suspicion = iota + 1
	certain
)

// suspectLines marks the lines of a block that may tell of an error, by number.
func suspectLines(block *record.Block) map[int64]suspicion {
	folded, suspects := record.Fold(make([]byte, 0, len(block.Text)), block.Text), map[int64]suspicion{}
	for level, stems := range [][]string{
		possible: {"error", "err!", "fail", "fatal", "panic", "exception"},
		certain:  {"traceback (most", "command not found", "segmentation fault", "permission denied", "no such file or directory"},
	} {
		for _, stem := range stems {
			before, rest, found := bytes.Cut(folded, []byte(stem))
			for line := block.First; found; before, rest, found = bytes.Cut(rest, []byte(stem)) {
				line += int64(bytes.Count(before, []byte("\n")))
				suspects[line] = suspicion(level)
			}
		}
	}
	return suspects
}

// looksLikeError reports whether a line tells of an error, rather than counting none or talking about them.
func looksLikeError(line []byte) bool {
	previous := ""
	for text := string(line); ; {
		start := strings.IndexFunc(text, inWord)
		if start < 0 {
			return false
		}
		before, rest := text[:start], strings.TrimLeftFunc(text[start:], inWord)
		word := text[start : len(text)-len(rest)]
		if before != " " {
			previous = ""
		}
		if tellsOfError(previous, before, word, rest) {
			return true
		}
		// In "0 tests failed" the count reaches over the noun.
		if text = rest; !isNone(previous) || !slices.Contains([]string{"test", "tests", "checks", "suites"}, word) {
			previous = word
		}
	}
}

func inWord(r rune) bool { return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' }

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func isNone(word string) bool {
	return slices.ContainsFunc([]string{"0", "no", "zero", "without", "none", "nothing", "null", "nil", "false"},
		func(none string) bool { return strings.EqualFold(word, none) })
}

// tellsOfError judges a word by the word and the signs before it, and by the rest of its line.
func tellsOfError(previous, before, word, rest string) bool {
	lower := strings.ToLower(word)
	class := word != "Error" && strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
	if !class && !slices.Contains([]string{"error", "errors", "err", "fail", "failed", "failing", "failure", "failures", "fatal", "panic", "panicked"}, lower) {
		return false
	}
	after := strings.TrimLeft(rest, `":= `)
	beyond := strings.TrimLeftFunc(after, inWord)
	value := after[:len(after)-len(beyond)]
	labelled := strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, `":`)
	sentence := len(beyond) > 1 && beyond[0] == ' ' && inWord(rune(beyond[1])) // as in "Error: no such file"
	switch {
	case isNone(previous), isNone(value) && !sentence, value == "0" && (lower != "error" || rest[0] != ':'):
		return false
	case isNumber(previous) && (lower != "error" || previous == "1"), word == "Error" && isNumber(value):
		return true
	case strings.HasSuffix(before, "/"), before == "." && !class, strings.HasSuffix(before, "-"), len(rest) > 1 && rest[0] == '.' && inWord(rune(rest[1])):
		return false // part of a path, a name or a flag
	case labelled:
		return lower != "err" && (value != "" || rest[0] == ':') && (rest[0] != '=' || isNumber(value))
	}
	return word == strings.ToUpper(word) || lower == "failed" && previous != "the" || lower == "panicked" ||
		lower == "error" && (strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, " TS") || before == "=" || before == `":"`) ||
		word == "Exception" && strings.HasPrefix(rest, " in ")
}

func inPath(b byte) bool {
	return inWord(rune(b)) || '-' <= b && b <= '/' || b == '~' || b == '@' || b == '+'
}

// pathsIn yields the words of a line that look like the path of a file: they end in an extension, and have a folder or a familiar one.
func pathsIn(line []byte) iter.Seq[[]byte] {
	const familiar = " go mod js jsx mjs ts tsx py rb rs java kt swift c h cc cpp cs php sh sql html css vue md txt json yaml yml toml xml lock templ "
	return func(yield func([]byte) bool) {
		for end := 0; ; {
			dot := bytes.IndexByte(line[end:], '.')
			if dot < 0 {
				return
			}
			start := end + dot
			for end = start; end < len(line) && inPath(line[end]); end++ {
			}
			for start > 0 && inPath(line[start-1]) {
				start--
			}
			word := bytes.TrimRight(line[start:end], ".")
			if host, _, _ := bytes.Cut(word, []byte("/")); bytes.LastIndexByte(host, '@') > 0 {
				continue // the end of a URL's password with its host, which redaction could no longer recognise
			}
			dot = bytes.LastIndexByte(word, '.')
			extension := word[dot+1:]
			if dot < 1 || len(word) > maxSignalText || len(extension) > 8 || extension[0] < 'a' || bytes.ContainsAny(extension, "/@") ||
				bytes.HasPrefix(word, []byte("//")) || end < len(line) && line[end] == '(' && !bytes.Contains(word, []byte("/")) {
				continue
			}
			if (bytes.Contains(word, []byte("/")) || strings.Contains(familiar, " "+string(extension)+" ")) && !yield(word) {
				return
			}
		}
	}
}
