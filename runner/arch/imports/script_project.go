package imports

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// scriptProjects holds the settings that one query has read.
type scriptProjects struct {
	byFolder  map[string]*scriptProject
	manifests map[string]*manifest
	configs   map[string]tsconfig
	packages  map[string]*manifest // by name; nil until needed
}

func newScriptProjects() scriptProjects {
	return scriptProjects{byFolder: map[string]*scriptProject{}, manifests: map[string]*manifest{}, configs: map[string]tsconfig{}}
}

// scriptProject is shared by the folders that have the same nearest package.json and tsconfig.json.
type scriptProject struct {
	manifest *manifest
	configs  []tsconfig // the nearest, then those that it references
	resolved map[string]resolution
}

// manifest is a package.json.
type manifest struct {
	dir                       string
	Name, Main, Module, Types string
	Exports, Imports          *targets
}

type tsconfig struct {
	baseURL, pathsDir string
	paths             map[string][]string
	references        []string
}

func (c tsconfig) pathsBase() string { return cmp.Or(c.baseURL, c.pathsDir) }

// settings reads what it can of a JSON file, which may have comments. A field of the wrong type stays empty.
func (q *query) settings(file string, into any) {
	text, _ := q.text(file)
	if strings.Count(text, "[")+strings.Count(text, "{") > 20_000 { // the parser recurses without a limit
		return
	}
	if data, err := hujson.Standardize([]byte(text + "\n")); err == nil {
		_ = json.Unmarshal(data, into)
	}
}

func (q *query) project(dir string) *scriptProject {
	return remember(q.scripts.byFolder, dir, func() *scriptProject {
		above := &scriptProject{resolved: map[string]resolution{}}
		if dir != "." {
			above = q.project(path.Dir(dir))
		}
		pkg, file := q.manifest(dir), q.file(path.Join(dir, "tsconfig.json"), path.Join(dir, "jsconfig.json"))
		if pkg == nil && file == "" {
			return above
		}
		project := &scriptProject{cmp.Or(pkg, above.manifest), above.configs, map[string]resolution{}}
		if file != "" {
			project.configs = []tsconfig{q.tsconfig(file)}
			for _, referenced := range project.configs[0].references {
				if path.Dir(referenced) == dir { // as with tsconfig.app.json; one in another folder governs that folder
					project.configs = append(project.configs, q.tsconfig(referenced))
				}
			}
		}
		return project
	})
}

func (q *query) manifest(dir string) *manifest {
	return remember(q.scripts.manifests, dir, func() *manifest {
		file := q.file(path.Join(dir, "package.json"))
		if file == "" {
			return nil
		}
		pkg := &manifest{dir: dir}
		q.settings(file, pkg)
		return pkg
	})
}

// workspacePackage finds the package in the workspace that a specifier names, and gives the path after its name.
func (q *query) workspacePackage(own *manifest, specifier string) (pkg *manifest, rest string) {
	if q.scripts.packages == nil {
		q.scripts.packages = map[string]*manifest{}
		for _, dir := range slices.Sorted(maps.Keys(q.folders)) {
			if q.folders[dir].find("package.json") != nil {
				if pkg := q.manifest(dir); pkg != nil && pkg.Name != "" && q.isMember(dir) {
					q.scripts.packages[pkg.Name] = cmp.Or(q.scripts.packages[pkg.Name], pkg)
				}
			}
		}
	}
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	if own != nil && own.Name == name && own.Exports != nil {
		return own, specifier[len(name):]
	}
	return q.scripts.packages[name], specifier[len(name):]
}

// isMember reports whether a package lies in a monorepo. Elsewhere, an example that is named "react" is not what "react" means.
func (q *query) isMember(pkg string) bool {
	for dir := range upward(pkg) {
		var root struct{ Workspaces json.RawMessage }
		q.settings(path.Join(dir, "package.json"), &root)
		if root.Workspaces != nil || q.file(path.Join(dir, "pnpm-workspace.yaml"), path.Join(dir, "lerna.json")) != "" {
			return true
		}
	}
	return false
}

func (q *query) tsconfig(file string) tsconfig {
	return remember(q.scripts.configs, file, func() (config tsconfig) {
		q.scripts.configs[file] = config // ends a cycle of extends
		var written struct {
			Extends         *targets
			References      []struct{ Path string }
			CompilerOptions struct {
				BaseURL string
				Paths   map[string][]string
			}
		}
		q.settings(file, &written)
		dir := path.Dir(file)
		inherit := func(from tsconfig) {
			config.baseURL = cmp.Or(from.baseURL, config.baseURL)
			if from.paths != nil {
				config.paths, config.pathsDir = from.paths, from.pathsDir
			}
		}
		for _, base := range written.Extends.leaves() {
			if found := q.configFile(dir, base); found != "" {
				inherit(q.tsconfig(found))
			}
		}
		own := tsconfig{paths: written.CompilerOptions.Paths, pathsDir: dir}
		if base := written.CompilerOptions.BaseURL; base != "" {
			own.baseURL = path.Join(dir, base)
		}
		inherit(own)
		for _, referenced := range written.References {
			if found := q.configFile(dir, "./"+referenced.Path); found != "" {
				config.references = append(config.references, found)
			}
		}
		return config
	})
}

func (q *query) configFile(dir, name string) string {
	at := path.Join(dir, name)
	if !isRelative(name) {
		if pkg, rest := q.workspacePackage(nil, name); pkg != nil {
			at = path.Join(pkg.dir, rest)
		} else {
			at = path.Join(dir, "node_modules", name)
		}
	}
	return q.file(at, at+".json", path.Join(at, "tsconfig.json"))
}

// targets is a path, a list of them, or conditions that lead to them.
type targets struct{ json.RawMessage }

// leaves lists the paths in the order written. The "types" condition comes last, since it names no code.
func (t *targets) leaves() (paths []string) {
	if t == nil {
		return nil
	}
	var types []string
	decoder := json.NewDecoder(bytes.NewReader(t.RawMessage))
	for previous := ""; ; {
		token, err := decoder.Token()
		if err != nil {
			return append(paths, types...)
		}
		text, isText := token.(string)
		switch {
		case !isText || bytes.HasPrefix(bytes.TrimSpace(t.RawMessage[decoder.InputOffset():]), []byte(":")):
		case previous == "types":
			types = append(types, text)
		default:
			paths = append(paths, text)
		}
		previous = text
	}
}

// subpaths gives the targets of each subpath. Exports without any are those of ".".
func (t *targets) subpaths() map[string][]string {
	all := map[string][]string{".": t.leaves()}
	var keyed map[string]*targets
	if t != nil && json.Unmarshal(t.RawMessage, &keyed) == nil {
		for key, value := range keyed {
			all[key] = value.leaves()
		}
	}
	return all
}
