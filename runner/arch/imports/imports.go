// Package imports says what a source file imports and what imports it, for TypeScript, JavaScript, Python, Go and Lua.
//
// It runs nothing of the workspace and reads nothing outside it. Every answer is checked against the disk as it is then:
// only what a file's text says is kept, and only while the file is unchanged. Paths are from the workspace's root.
package imports

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"

	"viewport/runner/arch/graph"
)

const (
	chainDepth     = 3
	maxChain       = 2000
	keptWorkspaces = 4
)

// The refusals of File.
var (
	ErrOutside  = errors.New("the path leads outside the workspace")
	ErrNoFile   = errors.New("the workspace has no such file")
	ErrTooLarge = errors.New("the workspace has more than 500,000 files that git does not ignore")
)

// The kinds of Import.
const (
	Local    = "local"    // in the workspace
	External = "external" // a dependency, or the standard library
	Missing  = "missing"  // it names a place in the project, and nothing in the workspace is there
)

// Import is one thing that a file imports.
type Import struct {
	Specifier string `json:"specifier"`
	Kind      string `json:"kind"`
	Path      string `json:"path,omitempty"` // a local one's file; in Go, its package's folder
}

// Link is one step of an import chain.
type Link struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Depth int    `json:"depth"`
}

// Analysis is a file's place among the others. Without a Language, its lists are empty.
type Analysis struct {
	File     string   `json:"file"`
	Language string   `json:"language,omitempty"`
	Imports  []Import `json:"imports"`
	Forward  []string `json:"forwardImports"` // the paths of the local imports
	Reverse  []string `json:"reverseImports"`
	Chain    []Link   `json:"importChain"` // breadth first; each path is followed once
	ChainCut bool     `json:"importChainCut,omitempty"`
	Problem  string   `json:"problem,omitempty"` // why the file's own imports are not known
	Unread   []string `json:"unread,omitempty"`  // files and folders that could not be read, so any importer there is not listed
}

// Analyzer remembers the workspaces last asked about. The zero value is ready, and it is safe for concurrent use.
type Analyzer struct {
	// Parser is a command that runs ServeParser. esbuild recurses without a limit, so one deeply nested script
	// can end the process that parses it. Without a command, that is this process.
	Parser []string

	mu     sync.Mutex
	recent []*index
}

func (a *Analyzer) index(root string) *index {
	a.mu.Lock()
	defer a.mu.Unlock()
	found := &index{root: root, parser: a.Parser, busy: make(chan struct{}, 1)}
	if at := slices.IndexFunc(a.recent, func(x *index) bool { return x.root == root }); at >= 0 {
		found = a.recent[at]
		a.recent = slices.Delete(a.recent, at, at+1)
	}
	a.recent = slices.Insert(a.recent[:min(len(a.recent), keptWorkspaces-1)], 0, found)
	return found
}

// File analyses one file, given by an absolute path or by one from root. A symbolic link stands for its target.
func (a *Analyzer) File(ctx context.Context, root, file string) (Analysis, error) {
	file, err := Locate(root, file)
	if err != nil {
		return Analysis{}, err
	}
	lang := languageOf(file)
	result := Analysis{File: file, Language: lang.name(file), Imports: []Import{}, Forward: []string{}, Reverse: []string{}, Chain: []Link{}}
	if lang == other {
		return result, nil
	}
	err = a.index(root).query(ctx, lang, func(q *query) {
		result.Imports = append(result.Imports, q.imports(file)...)
		result.Problem = q.source(file).problem
		result.Forward = append(result.Forward, q.targets(file)...)
		result.Reverse, result.Unread = q.importers(file)
		result.Chain, result.ChainCut = q.chain(file)
	})
	return result, err
}

// Graph draws the imports of some files, such as those of a change. They come first and are marked; what they import follows.
// A Go file stands for its package's folder. Files that are gone, or in no language known here, are left out.
func (a *Analyzer) Graph(ctx context.Context, root string, files []string) (g graph.Graph, err error) {
	g.Title = "Imports"
	err = a.index(root).query(ctx, other, func(q *query) {
		marked, linked := map[string]bool{}, map[graph.Edge]bool{}
		add := func(name string, mark bool) {
			if _, known := marked[name]; !known {
				marked[name] = mark
				g.Nodes = append(g.Nodes, graph.Node{ID: name, Label: name, Marked: mark})
			}
		}
		for batch := range slices.Chunk(files, batchFiles/10) {
			q.load(script, batch...)
		}
		for _, file := range files {
			if file = q.file(file); languageOf(file) == other || ctx.Err() != nil {
				continue
			}
			add(unitOf(file), true)
			for _, target := range q.targets(file) {
				if edge := (graph.Edge{From: unitOf(file), To: target}); edge.From != edge.To && !linked[edge] {
					linked[edge], g.Edges = true, append(g.Edges, edge)
				}
			}
		}
		for _, edge := range g.Edges {
			add(edge.To, false)
		}
	})
	return g, errors.Join(err, ctx.Err())
}

// unitOf is what an import of the file resolves to.
func unitOf(file string) string {
	if languageOf(file) == golang {
		return path.Dir(file)
	}
	return file
}

// targets lists the local imports of a file.
func (q *query) targets(files ...string) []string {
	found := map[string]bool{}
	for _, file := range files {
		for _, imported := range q.imports(file) {
			if imported.Kind == Local {
				found[imported.Path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func (q *query) chain(file string) (links []Link, cut bool) {
	links = []Link{}
	seen, level := map[string]bool{file: true}, []string{file}
	for depth := 1; depth <= chainDepth; depth++ {
		var next []string
		for _, from := range level {
			files := []string{from}
			if depth > 1 && languageOf(file) == golang {
				files = q.packageFiles(from)
			}
			for _, to := range q.targets(files...) {
				if len(links) == maxChain {
					return links, true
				}
				if links = append(links, Link{from, to, depth}); !seen[to] {
					seen[to], next = true, append(next, to)
				}
			}
		}
		level = next
	}
	return links, false
}
