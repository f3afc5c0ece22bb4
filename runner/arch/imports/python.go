package imports

import (
	"path"
	"slices"
	"strings"
)

// parsePython finds the import statements at any depth. Comments and strings hide what is in them.
func parsePython(text string) (references []reference) {
	for statement := range strings.SplitSeq(pythonStatements(text), "\n") {
		if !strings.Contains(statement, "import") {
			continue
		}
		words := strings.Fields(statement)
		at := slices.IndexFunc(words, func(word string) bool { return strings.TrimLeft(word, ".") == "import" })
		if at < 0 || at > 0 && words[0] != "from" {
			continue
		}
		from := ""
		if at > 0 {
			from = strings.Join(words[1:at], "") + strings.TrimSuffix(words[at], "import")
		}
		for item := range strings.SplitSeq(strings.Join(words[at+1:], " "), ",") {
			name, _, _ := strings.Cut(item, " as ")
			if name = strings.ReplaceAll(name, " ", ""); name == "" {
				continue
			}
			ref := reference{specifier: strings.Clone(name)}
			if from != "" {
				ref = reference{specifier: strings.Clone(from), member: strings.Trim(ref.specifier, "*")}
			}
			ref.tail = ref.specifier[strings.LastIndex(ref.specifier, ".")+1:]
			references = append(references, ref)
		}
	}
	return references
}

// pythonStatements puts each statement on a line of its own, without strings, comments or brackets.
func pythonStatements(text string) string {
	var out strings.Builder
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '#':
			i = after(text, i, "\n") - 2
			if i+2 == len(text) {
				return out.String()
			}
		case '"', '\'':
			quote := text[i : i+1]
			if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[i:], triple) {
				quote = triple
			}
			i = afterString(text, i+len(quote), quote) - 1
			out.WriteString(" ? ")
		case '\\':
			i = after(text, i, "\n") - 1
			out.WriteByte(' ')
		case '(', '[', '{':
			depth++
			out.WriteByte(' ')
		case ')', ']', '}':
			depth = max(0, depth-1)
			out.WriteByte(' ')
		case '\n', ';', ':':
			if depth == 0 {
				out.WriteByte('\n')
			} else {
				out.WriteByte(' ')
			}
		case '*':
			out.WriteString(" *")
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// after gives the index past the next end, or the length of text.
func after(text string, from int, end string) int {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return len(text)
}

// afterString gives the index past the closing quote. A string in single quotes that is left open ends with its line.
func afterString(text string, from int, quote string) int {
	for i := from; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "\\\r\n"):
			i += 2
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(text)
}

// resolvePython looks for an absolute name where the search path is likely to start: in each folder above that is no package, and its src.
func (q *query) resolvePython(dir, name string) (found string, ours bool) {
	absolute := strings.TrimLeft(name, ".")
	module := func(base string) string {
		at := path.Join(base, strings.ReplaceAll(absolute, ".", "/"))
		if found := q.file(path.Join(at, "__init__.py"), path.Join(at, "__init__.pyi")); found != "" || absolute == "" {
			return found
		}
		return q.file(at+".py", at+".pyi")
	}
	if dots := len(name) - len(absolute); dots > 0 {
		return module(path.Join(dir, strings.Repeat("../", dots-1))), true
	}
	for base := range upward(dir) {
		if base != "." && q.file(path.Join(base, "__init__.py")) != "" {
			continue
		}
		for _, start := range []string{base, path.Join(base, "src")} {
			if found := module(start); found != "" {
				return found, true
			}
			ours = ours || q.file(path.Join(start, stem(name), "__init__.py")) != ""
		}
	}
	return "", ours
}
