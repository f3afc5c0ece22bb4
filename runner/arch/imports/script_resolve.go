package imports

import (
	"path"
	"strings"
)

func (q *query) resolveScript(dir, specifier string) (found string, ours bool) {
	if specifier = withoutQuery(specifier); isRelative(specifier) {
		if last := path.Base(specifier); last == "." || last == ".." || strings.HasSuffix(specifier, "/") {
			return q.scriptFolder(path.Join(dir, specifier)), true
		}
		return q.scriptPath(path.Join(dir, specifier)), true
	}
	project := q.project(dir)
	known := remember(project.resolved, specifier, func() resolution { return q.resolveBare(project, specifier) })
	return known.found, known.ours
}

type resolution struct {
	found string
	ours  bool
}

// resolveBare tries tsconfig's paths and baseUrl, package.json's imports, and then the workspace's own packages.
func (q *query) resolveBare(project *scriptProject, specifier string) resolution {
	aliased := false
	for _, config := range project.configs {
		targets, star, pattern := matchPattern(config.paths, specifier)
		for _, target := range targets {
			if found := q.scriptPath(path.Join(config.pathsBase(), strings.Replace(target, "*", star, 1))); found != "" {
				return resolution{found, true}
			}
		}
		aliased = aliased || pattern != "" && pattern != "*"
		if config.baseURL != "" {
			if found := q.scriptPath(path.Join(config.baseURL, specifier)); found != "" {
				return resolution{found, true}
			}
		}
	}
	if strings.HasPrefix(specifier, "#") && project.manifest != nil {
		return resolution{q.mapped(project.manifest.dir, project.manifest.Imports.subpaths(), specifier), true}
	}
	if pkg, rest := q.workspacePackage(project.manifest, specifier); pkg != nil {
		found := q.mapped(pkg.dir, pkg.Exports.subpaths(), "."+rest)
		switch {
		case found != "":
		case rest == "":
			found = q.scriptFolder(pkg.dir)
		default:
			found = q.scriptPath(path.Join(pkg.dir, rest))
		}
		return resolution{found, true}
	}
	return resolution{ours: aliased}
}

// mapped follows a package's exports or imports to the first target that exists.
func (q *query) mapped(dir string, subpaths map[string][]string, name string) string {
	targets, star, _ := matchPattern(subpaths, name)
	for _, target := range targets {
		if found := q.scriptFile(path.Join(dir, strings.ReplaceAll(target, "*", star))); found != "" {
			return found
		}
	}
	return ""
}

// matchPattern picks the exact key, or else the one with the most before its star, and gives what the star stands for.
func matchPattern(patterns map[string][]string, name string) (targets []string, star, pattern string) {
	if exact, found := patterns[name]; found {
		return exact, "", name
	}
	longest := -1
	for key, value := range patterns {
		prefix, suffix, wild := strings.Cut(key, "*")
		rest, starts := strings.CutPrefix(name, prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		if wild && starts && ends && (len(prefix) > longest || len(prefix) == longest && len(key) > len(pattern)) {
			targets, star, pattern, longest = value, middle, key, len(prefix)
		}
	}
	return targets, star, pattern
}

func (q *query) scriptPath(name string) string {
	if found := q.scriptFile(name); found != "" {
		return found
	}
	return q.scriptFolder(name)
}

// scriptFile tries a name as it is, with each extension, and as the TypeScript file that compiles to it.
func (q *query) scriptFile(name string) string {
	for _, ext := range []string{"", ".tsx", ".ts", ".jsx", ".js", ".mjs", ".cjs", ".json", ".d.ts"} {
		if found := q.file(name + ext); found != "" {
			return found
		}
	}
	ext := path.Ext(name)
	switch bare := strings.TrimSuffix(name, ext); ext {
	case ".js", ".jsx":
		return q.file(bare+".ts", bare+".tsx", bare+".d.ts")
	case ".mjs", ".cjs":
		typed := strings.Replace(ext, "j", "t", 1)
		return q.file(bare+typed, bare+".d"+typed)
	}
	return ""
}

func (q *query) scriptFolder(dir string) string {
	if pkg := q.manifest(dir); pkg != nil {
		for _, main := range []string{pkg.Main, pkg.Module, pkg.Types} {
			for _, name := range []string{path.Join(dir, main), path.Join(dir, main, "index")} {
				if found := q.scriptFile(name); found != "" && main != "" {
					return found
				}
			}
		}
	}
	return q.scriptFile(path.Join(dir, "index"))
}
