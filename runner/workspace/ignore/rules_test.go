package ignore

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line, parsed later, overrides it
		panic(err)
	}
	m.Run()
}

// TestAgreesWithGit compares verdicts on a fixed tree, under random ignore files, with git's own.
func TestAgreesWithGit(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) ([]byte, error) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
		return cmd.Output()
	}
	if _, err := git("init", "-q"); err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "a/b/a/", "b/x.o/"} {
		for _, name := range []string{"ab", "c", "D", "1.o", "c ", "#c", "!c", "*", "[", "]", "-", "日"} {
			files = append(files, folder+name)
			path := filepath.Join(dir, folder, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, nil, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	element := rapid.SampledFrom([]string{
		"a", "b", "c", "d", "D", "*", "**", "***", "?", "???", "a*", "*b", "*.o", "*a*b", "[a-c]", "[!a]", "[^b]*", "[^/]", "[]]", "[a-]", "[",
		"[[:digit:]].o", "[[:punct:]]", `\*`, `\#c`, `\!c`, `c\ `, "c  ", "#c", `c\`, "日", "",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(element, 1, 3).Draw(t, "elements"), "/") +
			rapid.SampledFrom([]string{"", "", "/", "\r"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		foldCase := rapid.Bool().Draw(t, "foldCase")
		top := strings.Join(rapid.SliceOfN(line, 0, 4).Draw(t, "top"), "\n")
		inner := strings.Join(rapid.SliceOfN(line, 0, 3).Draw(t, "inner"), "\n")
		for path, text := range map[string]string{".gitignore": top, "a/.gitignore": inner} {
			if err := os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		out, err := git("-c", "core.ignoreCase="+strconv.FormatBool(foldCase), "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			t.Fatal(err)
		}
		shown := strings.Split(string(out), "\x00")
		for _, file := range files {
			rules, excluded := New(foldCase).With("", top), false
			for i := range len(file) {
				if file[i] == '/' {
					excluded = excluded || rules.Excludes(file[:i], true)
					if file[:i] == "a" {
						rules = rules.With("a/", inner)
					}
				}
			}
			if excluded = excluded || rules.Excludes(file, false); excluded == slices.Contains(shown, file) {
				t.Fatalf("%q: excluded is %v, and git disagrees", file, excluded)
			}
		}
	})
}

func TestPathologicalPatternsEnd(t *testing.T) {
	rules := New(false).With("", strings.Repeat("*a", 100)+"b?\n"+strings.Repeat("**/a/", 100)+"b")
	if rules.Excludes(strings.Repeat("a/", 500)+strings.Repeat("a", 250), false) {
		t.Error("a path with no b is excluded")
	}
}
