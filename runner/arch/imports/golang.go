package imports

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
)

func parseGo(file unparsed) {
	parsed, err := parser.ParseFile(token.NewFileSet(), "", file.text, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		file.into.problem = "it does not parse: " + err.Error()
		return
	}
	for _, group := range parsed.Comments {
		for _, comment := range group.List {
			file.into.unbuilt = file.into.unbuilt || comment.Pos() < parsed.Package && comment.Text == "//go:build ignore"
		}
	}
	for _, spec := range parsed.Imports {
		name, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		name = strings.Clone(name)
		file.into.references = append(file.into.references, reference{specifier: name, tail: stem(path.Base(name))})
	}
}

// goModule is a module that a folder's files can import. Without a dir, it is not in the workspace.
type goModule struct{ name, dir string }

func (q *query) resolveGo(dir, name string) (found string, ours bool) {
	for _, module := range q.goModules(dir) {
		if rest, within := strings.CutPrefix(name+"/", module.name+"/"); within {
			if module.dir == "" {
				return "", false
			}
			folder := path.Join(module.dir, rest)
			if info, err := q.root.Stat(folder); err != nil || !info.IsDir() {
				return "", true
			}
			return folder, true
		}
	}
	return "", false
}

// goModules lists, longest name first, the module around dir, what that requires and replaces, and the modules of its go.work.
func (q *query) goModules(dir string) []goModule {
	return remember(q.modules, dir, func() (modules []goModule) {
		if q.file(path.Join(dir, "go.mod")) == "" {
			if dir == "." {
				return nil
			}
			return q.goModules(path.Dir(dir))
		}
		text, _ := q.text(path.Join(dir, "go.mod")) // without it, every import is external
		modules = append(q.workModules(dir), goModule{modfile.ModulePath([]byte(text)), dir})
		if parsed, err := modfile.Parse("go.mod", []byte(text), nil); err == nil {
			modules = append(modules, replacements(dir, parsed.Replace)...)
			for _, required := range parsed.Require {
				modules = append(modules, goModule{name: required.Mod.Path})
			}
		}
		slices.SortStableFunc(modules, func(a, b goModule) int { return len(b.name) - len(a.name) })
		return modules
	})
}

func (q *query) workModules(from string) (modules []goModule) {
	for dir := range upward(from) {
		text, err := q.text(path.Join(dir, "go.work"))
		if err != nil {
			continue
		}
		work, err := modfile.ParseWork("go.work", []byte(text), nil)
		if err != nil {
			return nil
		}
		for _, use := range work.Use {
			if text, err := q.text(path.Join(dir, use.Path, "go.mod")); err == nil {
				modules = append(modules, goModule{modfile.ModulePath([]byte(text)), path.Join(dir, use.Path)})
			}
		}
		return append(modules, replacements(dir, work.Replace)...)
	}
	return nil
}

func replacements(dir string, all []*modfile.Replace) (modules []goModule) {
	for _, r := range all {
		if to := path.Join(dir, r.New.Path); strings.HasPrefix(r.New.Path, ".") && !strings.HasPrefix(to+"/", "../") {
			modules = append(modules, goModule{r.Old.Path, to})
		}
	}
	return modules
}

// packageFiles lists the files that make up a Go package on any platform, without its tests.
func (q *query) packageFiles(dir string) (files []string) {
	if f := q.folders[dir]; f != nil {
		for _, e := range f.entries {
			file := path.Join(dir, e.name)
			if e.lang == golang && e.name[0] != '_' && e.name[0] != '.' && !strings.HasSuffix(file, "_test.go") && !q.source(file).unbuilt {
				files = append(files, file)
			}
		}
	}
	return files
}
