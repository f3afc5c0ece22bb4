// Package ignore decides which paths git's ignore files exclude, as gitignore(5) describes.
// It reads no files, and it judges one path at a time: that a folder's verdict covers
// everything inside it is for the caller to apply.
package ignore

import (
	"hash/fnv"
	"strconv"
	"strings"
	"sync"
)

// Rules is an immutable stack of ignore files, safe for concurrent use.
type Rules struct {
	parent   *Rules
	prefix   string
	foldCase bool
	key      uint64
	patterns func() []pattern
}

// New returns rules that exclude nothing. foldCase is git's core.ignoreCase.
func New(foldCase bool) *Rules {
	r := &Rules{foldCase: foldCase, key: 1}
	if foldCase {
		r.key = 2
	}
	return r
}

// With adds an ignore file that overrides those before it. prefix is the file's folder,
// either empty or ending in a slash. The text is parsed on first use.
func (r *Rules) With(prefix, text string) *Rules {
	if text == "" {
		return r
	}
	h := fnv.New64a()
	h.Write([]byte(strconv.FormatUint(r.key, 16) + "\x00" + prefix + "\x00" + text))
	return &Rules{
		parent: r, prefix: prefix, foldCase: r.foldCase, key: h.Sum64(),
		patterns: sync.OnceValue(func() []pattern { return parse(text, r.foldCase) }),
	}
}

// Key is equal for rules built from the same files, so that verdicts can be cached.
func (r *Rules) Key() uint64 { return r.key }

// Excludes reports whether path, which must lie under every prefix given, is ignored.
func (r *Rules) Excludes(path string, isDir bool) bool {
	if r.foldCase {
		path = lowerASCII(path)
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r.parent != nil; r = r.parent {
		patterns := r.patterns()
		for i := len(patterns) - 1; i >= 0; i-- {
			if p := &patterns[i]; (isDir || !p.dirOnly) && p.matches(path[len(r.prefix):], name) {
				return !p.negated
			}
		}
	}
	return false
}

func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}
