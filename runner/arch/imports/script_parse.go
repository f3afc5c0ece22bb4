package imports

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// parsedMark is imported at the end of each file. Seeing it shows that the parser got through.
const parsedMark = "viewport:parsed"

var typeOnly = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(import|export)[ \t]+type[ \t]*([{*]|[ \t][\w$]+[ \t]+from\b)`)
})

// scanScripts has esbuild scan the files as one bundle. All of its input comes from the plugin, so it resolves and reads nothing itself.
func scanScripts(files []scriptText) []parsedScript {
	// The last import fails, which spares the work of linking.
	var entry strings.Builder
	for i := range len(files) + 1 {
		fmt.Fprintf(&entry, "import \"%d\"\n", i)
	}
	results, parsed := make([]parsedScript, len(files)), make([]bool, len(files))
	setup := func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Namespace != "source" {
				return api.OnResolveResult{Path: args.Path, Namespace: "source"}, nil
			}
			i, _ := strconv.Atoi(args.Importer) // it was loaded by its number
			if args.Path == parsedMark {
				parsed[i] = true
			} else {
				results[i].Specifiers = append(results[i].Specifiers, args.Path)
			}
			return api.OnResolveResult{External: true}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: "source"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			if i, err := strconv.Atoi(args.Path); err == nil && i < len(files) {
				return loadScript(files[i]), nil
			}
			return api.OnLoadResult{}, strconv.ErrRange
		})
	}
	result := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: entry.String()}, AbsWorkingDir: "/", Plugins: []api.Plugin{{Name: "imports", Setup: setup}},
		Bundle: true, Platform: api.PlatformNeutral, LogLevel: api.LogLevelSilent, JSX: api.JSXPreserve,
		TsconfigRaw: `{"compilerOptions":{"verbatimModuleSyntax":true,"experimentalDecorators":true}}`,
	})
	causes := map[string]string{}
	for _, failure := range result.Errors {
		if at := failure.Location; at != nil && causes[at.File] == "" {
			causes[at.File] = fmt.Sprintf(": line %d: %.200s", at.Line, failure.Text)
		}
	}
	for i := range files {
		if !parsed[i] {
			results[i].Problem = "it does not parse" + causes[fmt.Sprint("source:", i)]
		}
	}
	return results
}

func loadScript(file scriptText) api.OnLoadResult {
	text, loader := file.Text, api.LoaderJSX
	if ext := path.Ext(file.Name); strings.Contains(ext, "ts") {
		if loader = api.LoaderTS; ext == ".tsx" {
			loader = api.LoaderTSX
		}
		if strings.Contains(text, "port type") { // esbuild drops an import of types, which a reader wants to see
			text = typeOnly().ReplaceAllString(text, "$1 $2")
		}
	}
	text += "\n;import \"" + parsedMark + "\""
	return api.OnLoadResult{Contents: &text, Loader: loader}
}

func scriptReference(specifier string) reference {
	ref := reference{specifier: specifier}
	if isRelative(specifier) {
		ref.tail = stem(path.Base(withoutQuery(ref.specifier)))
	}
	return ref
}

func isRelative(specifier string) bool {
	return specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
}

// withoutQuery drops what bundlers take as options, as in "./icon.svg?raw".
func withoutQuery(specifier string) string {
	specifier, _, _ = strings.Cut(specifier, "?")
	return specifier
}
