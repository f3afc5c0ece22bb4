package imports

import (
	"path"
	"strings"
)

type language uint8

const (
	other language = iota
	script
	python
	golang
	lua
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs":
		return script
	case ".py", ".pyi":
		return python
	case ".go":
		return golang
	case ".lua":
		return lua
	}
	return other
}

func (l language) name(file string) string {
	if l == script && strings.Contains(path.Ext(file), "ts") {
		return "typescript"
	}
	return [...]string{"", "javascript", "python", "go", "lua"}[l]
}

// reference is an import as a file writes it.
type reference struct {
	specifier string
	member    string // in Python, the b of "from a import b", which may be a module
	// tail is a name, up to its first dot, that the path of what is imported must hold. It is empty where any file could be meant.
	tail string
}

// stem cuts a name at its first dot.
func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}

// source is what was read of a file.
type source struct {
	stamp      stamp
	references []reference
	problem    string
	unbuilt    bool // a Go file that "//go:build ignore" keeps out of its package
}

// unparsed is a file's text, and where its imports go.
type unparsed struct {
	name, text string
	into       *source
}

// parse fills in the sources of files of one language.
func (s *scan) parse(l language, files []unparsed) {
	if l == script && len(files) > 0 {
		parseScripts(s.parser, files)
		return
	}
	for _, file := range files {
		switch l {
		case golang:
			parseGo(file)
		case python:
			file.into.references = parsePython(file.text)
		case lua:
			file.into.references = parseLua(file.text)
		}
	}
}

func (q *query) resolve(lang language, dir string, ref reference) Import {
	found, ours := "", false
	switch lang {
	case script:
		found, ours = q.resolveScript(dir, ref.specifier)
	case golang:
		found, ours = q.resolveGo(dir, ref.specifier)
	case lua:
		found = q.resolveLua(dir, ref.specifier)
	case python:
		if ref.member != "" {
			whole := strings.TrimSuffix(ref.specifier, ".") + "." + ref.member
			if found, _ = q.resolvePython(dir, whole); found != "" {
				return Import{whole, Local, found}
			}
		}
		found, ours = q.resolvePython(dir, ref.specifier)
	}
	switch {
	case found != "":
		return Import{ref.specifier, Local, found}
	case ours:
		return Import{Specifier: ref.specifier, Kind: Missing}
	}
	return Import{Specifier: ref.specifier, Kind: External}
}

// Reads reports whether a file is in a language whose imports are analysed.
func Reads(file string) bool { return languageOf(file) != other }
