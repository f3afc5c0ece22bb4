package imports

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// query resolves imports against one scan. What it works out is dropped with it, so that none of it can go stale.
type query struct {
	root *os.Root
	*scan
	sources   map[string]*source // read apart from the scan
	elsewhere map[string]string  // paths that the scan did not reach, and where they lead
	scripts   scriptProjects
	modules   map[string][]goModule // by a source's folder
}

func newQuery(root *os.Root, s *scan) *query {
	return &query{
		root: root, scan: s, sources: map[string]*source{}, elsewhere: map[string]string{},
		scripts: newScriptProjects(), modules: map[string][]goModule{},
	}
}

// remember gives the value kept under a key, and makes it first if need be.
func remember[K comparable, V any](kept map[K]V, key K, create func() V) V {
	value, known := kept[key]
	if !known {
		value = create()
		kept[key] = value
	}
	return value
}

// upward gives a folder and those above it, as far as the root.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != "."; {
			at = path.Dir(at)
		}
	}
}

// file gives the real path of the first of the names that is a file in the workspace, or nothing.
func (q *query) file(names ...string) string {
	for _, name := range names {
		if !filepath.IsLocal(name) {
			continue
		}
		for at := range upward(name) {
			f := q.folders[path.Dir(at)]
			if f == nil {
				continue
			}
			if e := f.find(path.Base(at)); e != nil && at == name && e.kind.IsRegular() {
				return name
			} else if e != nil && (at != name || !e.kind.IsDir()) { // through a link or an ignored folder
				located := remember(q.elsewhere, name, func() string {
					located, _ := Locate(q.root.Name(), name)
					return located
				})
				if located != "" {
					return located
				}
			}
			break
		}
	}
	return ""
}

func (q *query) text(file string) (string, error) {
	return readText(q.root.OpenFile(file, readFlags, 0))
}

func (q *query) source(file string) *source {
	if e := q.folders[path.Dir(file)].find(path.Base(file)); e != nil && !e.ignored && e.lang == q.lang && e.source != nil {
		return e.source
	}
	q.load(languageOf(file), file)
	return q.sources[file]
}

// load reads those of the files that are in the language and not yet read, and parses them together.
func (q *query) load(lang language, files ...string) {
	var batch []unparsed
	for _, file := range files {
		if q.sources[file] != nil || languageOf(file) != lang {
			continue
		}
		if q.sources[file] = new(source); lang == other {
			continue
		}
		if text, err := q.text(file); err != nil {
			q.sources[file].problem = err.Error()
		} else {
			batch = append(batch, unparsed{file, text, q.sources[file]})
		}
	}
	q.parse(lang, batch)
}

func (q *query) imports(file string) (all []Import) {
	for _, ref := range q.source(file).references {
		all = append(all, q.resolve(languageOf(file), path.Dir(file), ref))
	}
	slices.SortFunc(all, func(a, b Import) int { return strings.Compare(a.Specifier, b.Specifier) })
	return slices.Compact(all)
}

// importers resolves only the imports whose tail allows that they mean the file.
func (q *query) importers(file string) (importers, unread []string) {
	importers = []string{}
	if strings.HasSuffix(file, "_test.go") || q.source(file).unbuilt {
		return importers, nil
	}
	target, tails := unitOf(file), q.tailsOf(file)
	for dir, f := range q.folders {
		leads := map[reference]bool{}
		for _, e := range f.entries {
			if e.ignored || e.lang != q.lang {
				continue
			}
			if e.source.problem != "" {
				unread = append(unread, path.Join(dir, e.name))
			}
			if slices.ContainsFunc(e.source.references, func(ref reference) bool {
				return (tails == nil || tails[ref.tail] || tails[ref.member] && ref.member != "") &&
					remember(leads, ref, func() bool { return q.resolve(q.lang, dir, ref).Path == target })
			}) {
				importers = append(importers, path.Join(dir, e.name))
			}
		}
	}
	slices.Sort(importers)
	return importers, slices.Sorted(slices.Values(append(unread, q.unread...)))
}

// tailsOf gives the names by which an import could reach a file, or nil for any.
func (q *query) tailsOf(file string) map[string]bool {
	if q.lang == golang && q.file(path.Join(path.Dir(file), "go.mod")) != "" {
		return nil // a module's name need not be its folder's
	}
	tails := map[string]bool{"": true}
	for name := range strings.SplitSeq(file, "/") {
		tails[stem(name)] = true
	}
	for _, f := range q.folders {
		for _, e := range f.entries {
			if e.kind == os.ModeSymlink {
				tails[stem(e.name)] = true
			}
		}
	}
	return tails
}
