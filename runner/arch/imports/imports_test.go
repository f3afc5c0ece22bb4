package imports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "serve-parser") {
		if ServeParser(os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

type tree map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (files tree) write(t testing.TB, root string) string {
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func analyse(t testing.TB, a *Analyzer, root, file string) Analysis {
	t.Helper()
	result, err := a.File(t.Context(), root, file)
	must(t, err)
	return result
}

func want(t testing.TB, what string, got any, expected string) {
	t.Helper()
	if fmt.Sprint(got) != expected {
		t.Errorf("%s:\n got %v\nwant %s", what, got, expected)
	}
}

func TestResolution(t *testing.T) {
	for _, c := range []struct {
		file, local, rest string
		files             tree
	}{
		{"src/main.ts", "[conf/x.ts lib/dist/a.js pkgs/ui/src/button.tsx src/a.ts src/dir/index.tsx src/inner.js src/lazy.js src/style.css src/types.ts src/util/u.ts]",
			"[./gone:missing @/gone:missing react:external]", tree{
				"src/main.ts": `import unused from "./a.js"; import type { T } from "./types"; export * from "./dir"
					// import "./comment"
					const text = "import './string'"; import("./lazy"); require("../lib"); import "./style.css?inline"
					import "@/util/u"; import "settings"; import "@shop/ui/button"; import "#inner"; import "react"; import "./gone"; import "@/gone"`,
				"src/a.ts": "", "src/types.ts": "", "src/dir/index.tsx": "", "src/lazy.js": "", "src/style.css": "", "src/util/u.ts": "",
				"src/comment.ts": "", "src/string.ts": "", "src/inner.js": "", "conf/x.ts": "",
				"lib/package.json": `{"main": "dist/a"}`, "lib/dist/a.js": "",
				"package.json":           `{"workspaces": ["pkgs/*"], "imports": {"#inner": {"default": "./src/inner.js"}}}`,
				"tsconfig.json":          `{"extends": "./conf/base", /* comment */}`,
				"conf/base.json":         `{"extends": "../tsconfig.json", "compilerOptions": {"paths": {"@/*": ["../no/*", "../src/*"], "settings": ["./x"]}}}`,
				"pkgs/ui/package.json":   `{"name": "@shop/ui", "exports": {"./*": {"types": "./src/*.d.ts", "import": "./src/*.tsx"}}}`,
				"pkgs/ui/src/button.tsx": "", "pkgs/ui/src/button.d.ts": "",
			}},
		{"src/app/sub/m.py", "[src/app/__init__.py src/app/b.py src/app/c.py src/app/d/__init__.py src/app/late.py src/app/sub/a.py]",
			"[.gone:missing json:external os.path:external]", tree{
				"src/app/sub/m.py": "\"\"\"\nimport app.text\n\"\"\"\nimport os.path, json as j # import app.text\r\nfrom . import a\nfrom ..b import *\n" +
					"from app import (\n  c as see, # (\n  VERSION,\n)\nx = 'import app.text'; import \\\n app.d\nif x: from app.late import y\nfrom .gone import z",
				"src/app/__init__.py": "", "src/app/sub/__init__.py": "", "src/app/sub/a.py": "", "src/app/b.py": "", "src/app/c.py": "",
				"src/app/d/__init__.py": "", "src/app/late.py": "", "src/app/text.py": "", "src/app/json.py": "",
			}},
		{"nvim/lua/p/m.lua", "[nvim/lua/p/a.lua nvim/lua/p/b/init.lua nvim/lua/p/c.lua nvim/lua/p/d.lua]", "[json:external]", tree{
			"nvim/lua/p/m.lua": `local a = require("p.a") require 'p.b' pcall(require, "p.c") require [[p/d]] require "json"
				-- require "p.text"
				--[==[ ]] require "p.text" ]==] x = "require 'p.text'" require("p.text" .. x) other.require "p.text"`,
			"nvim/lua/p/a.lua": "", "nvim/lua/p/b/init.lua": "", "nvim/lua/p/c.lua": "", "nvim/lua/p/d.lua": "", "nvim/lua/p/text.lua": "",
			"nvim/lua/p/json.lua": "",
		}},
		{"app/cmd/main.go", "[app app/db fork tools/x]", "[fmt:external shop.dev/app/gone:missing shop.dev/app/sdk:external]", tree{
			"app/cmd/main.go": `package main; import ("fmt"; "shop.dev/app"; _ "shop.dev/app/db"; "shop.dev/app/gone"; "shop.dev/app/sdk"; "o.dev/lib/v2"; "t.dev/x")`,
			"app/go.mod":      "module shop.dev/app\nrequire shop.dev/app/sdk v1.0.0\nreplace o.dev/lib/v2 => ../fork\n",
			"go.work":         "use ./app\nuse ./tools\n", "tools/go.mod": "module t.dev", "fork/go.mod": "module o.dev/lib/v2",
			"app/a.go": "package app", "app/db/a.go": "package db", "fork/a.go": "package lib", "tools/x/a.go": "package x",
		}},
	} {
		root, a := c.files.write(t, t.TempDir()), &Analyzer{}
		result := analyse(t, a, root, c.file)
		want(t, c.file, result.Forward, c.local)
		var rest []string
		for _, imported := range result.Imports {
			if imported.Kind != Local {
				rest = append(rest, imported.Specifier+":"+imported.Kind)
			}
		}
		want(t, c.file+"'s other imports", rest, c.rest)
		for file := range c.files {
			if languageOf(file) == languageOf(c.file) {
				want(t, file+" is imported", slices.Contains(analyse(t, a, root, file).Reverse, c.file), fmt.Sprint(slices.Contains(result.Forward, unitOf(file))))
			}
		}
	}
}

func TestChainEndsAtCyclesAndAtItsDepth(t *testing.T) {
	root := tree{"a.js": `import "./b"`, "b.js": `import "./a"; import "./c"`, "c.js": `import "./d"`, "d.js": `import "./e"`, "e.js": ""}.write(t, t.TempDir())
	want(t, "chain", analyse(t, &Analyzer{}, root, "a.js").Chain, "[{a.js b.js 1} {b.js a.js 2} {b.js c.js 2} {c.js d.js 3}]")
	g, err := new(Analyzer).Graph(t.Context(), root, []string{"b.js", "a.js", "gone.js", "../a.js", "README"})
	must(t, err)
	want(t, "graph", fmt.Sprint(g.Nodes, g.Edges), "[{b.js b.js  true} {a.js a.js  true} {c.js c.js  false}] [{b.js a.js } {b.js c.js } {a.js b.js }]")
}

func TestImportersAreNeverStale(t *testing.T) {
	root, a := tree{"a/x.ts": `import "../t"`, "t/index.ts": "", "node_modules/m/i.js": `import "../../t"`}.write(t, t.TempDir()), &Analyzer{}
	expect := func(what, importers string) {
		t.Helper()
		// Asked again until the stamps are trusted, since only then can a change be missed.
		for trusted := false; !trusted; {
			want(t, what, analyse(t, a, root, "t/index.ts").Reverse, importers)
			trusted = a.recent[0].folders["a"].find("x.ts").source.stamp != stamp{} && a.recent[0].folders["."].stamp != stamp{}
		}
	}
	expect("at first", "[a/x.ts]")
	before, err := os.Stat(root + "/a/x.ts")
	must(t, err)
	tree{"a/x.ts": `import "../u"`}.write(t, root)
	must(t, os.Chtimes(root+"/a/x.ts", time.Time{}, before.ModTime()))
	expect("an edit that keeps size and time", "[]")
	tree{"b/y.ts": `import "T"`, "tsconfig.json": "{}", ".gitignore": ""}.write(t, root)
	expect("no alias yet", "[]")
	tree{"tsconfig.json": `{"compilerOptions": {"paths": {"T": ["t"]}}}`}.write(t, root)
	expect("an alias", "[b/y.ts]")
	tree{".gitignore": "y.ts"}.write(t, root)
	expect("ignored", "[]")
	tree{".gitignore": ""}.write(t, root)
	expect("no longer ignored", "[b/y.ts]")
	tree{"t.ts": ""}.write(t, root)
	expect("shadowed", "[]")
}

func TestLinksAreFollowedOnlyInside(t *testing.T) {
	above := tree{"out.js": `import "secret"`, "w/a.js": `import "./out"; import "../out"; import "./alias"; import "./pipe"`, "w/real.js": ""}.write(t, t.TempDir())
	root, a := above+"/w", &Analyzer{}
	must(t, errors.Join(os.Symlink("../out.js", root+"/out.js"), os.Symlink("real.js", root+"/alias.js"), os.Symlink(".", root+"/loop"),
		syscall.Mkfifo(root+"/pipe.js", 0o600), syscall.Mkfifo(root+"/tsconfig.json", 0o600)))
	want(t, "chain", analyse(t, a, root, "a.js").Chain, "[{a.js real.js 1}]")
	want(t, "importers", analyse(t, a, root, "loop/real.js").Reverse, "[a.js]")
	_, err := a.File(t.Context(), root, "out.js")
	want(t, "a link out", err, ErrOutside.Error())
}

func TestScriptsThatCannotBeParsedHideNoOthers(t *testing.T) {
	root := tree{"a.js": "", "b.js": `import "./a"; with (a) {}`, "bad.js": "\nlet = = 1", "deep.js": strings.Repeat("!", 1<<20) + "a"}.write(t, t.TempDir())
	a := &Analyzer{Parser: []string{os.Args[0], "serve-parser"}}
	result := analyse(t, a, root, "a.js")
	want(t, "importers and unread", fmt.Sprint(result.Reverse, result.Unread), "[b.js] [bad.js deep.js]")
	want(t, "cause", analyse(t, a, root, "bad.js").Problem, `it does not parse: line 2: Unexpected "="`)
}

func TestAgreesWithGoList(t *testing.T) {
	root, err := filepath.Abs("../../..")
	must(t, err)
	list := exec.Command("go", "list", "-e", "-json=ImportPath,GoFiles,Imports", "./...")
	list.Dir = root
	out, err := list.Output()
	must(t, err)
	a, packages := &Analyzer{}, 0
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); packages++ {
		var pkg struct {
			ImportPath       string
			GoFiles, Imports []string
		}
		must(t, decoder.Decode(&pkg))
		var got []string
		for _, file := range pkg.GoFiles {
			for _, imported := range analyse(t, a, root, strings.TrimPrefix(pkg.ImportPath, "viewport/")+"/"+file).Imports {
				if dir, ours := strings.CutPrefix(imported.Specifier, "viewport/"); ours != (imported.Kind == Local) || ours && imported.Path != dir {
					t.Errorf("%s resolves to %v", file, imported)
				}
				got = append(got, imported.Specifier)
			}
		}
		slices.Sort(got)
		want(t, pkg.ImportPath, slices.Compact(got), fmt.Sprint(pkg.Imports))
	}
	if packages < 10 {
		t.Fatalf("go list gave %d packages", packages)
	}
}
