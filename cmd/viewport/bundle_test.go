package main

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"viewport/runner/evidence"
)

const hostileText = "</pre><script>throw 1</script><img src=x onerror=alert(1)> ``` ` [link](http://example.com) ![i](x) ../../x"

// exportBundle writes a run's bundle, and gives its path and its files.
func (r testRun) exportBundle(flags ...string) (path string, files map[string]string) {
	r.t.Helper()
	path, files = filepath.Join(r.t.TempDir(), "bundle.zip"), map[string]string{}
	wantText(r.t, r.viewport(append([]string{"export", r.id, "-o", path}, flags...)...), "match the manifest")
	archive, err := zip.OpenReader(path)
	must(r.t, err)
	defer archive.Close()
	for _, entry := range archive.File {
		content, err := entry.Open()
		must(r.t, err)
		data, err := io.ReadAll(content)
		must(r.t, err)
		files[entry.Name] = string(data)
	}
	return path, files
}

func TestBundleRedactsEveryTextFileAndItsPatchesApply(t *testing.T) {
	t.Parallel()
	const value, token = "zebra7-Quartz-91x", "ghp_" + "Zq8xK2mPw9Lr4Tn7Vb1Yc6Hd3Jf5Gs0AeUiO"
	w := servedWorld(t, "SHOP_PASSWORD="+value)
	w.sh("git clone -q . ../copy")
	run := w.scripted("--name", "name "+value)
	run.turn("write config.env PASSWORD="+value, "write "+value+".txt named", "say glued"+value+"on", "say error: "+token)
	run.turn("edit README.md Shop Store", `shell printf '\000\001' > logo.bin; echo more >> config.env`)
	pin := run.pin(object{"line": 1, "toLine": 20, "note": "note " + token})
	w.upload(pin, value+".log", "\a\blog "+value)
	w.upload(pin, "shot.png", samplePNG(t))
	_, files := run.exportBundle()
	for name, content := range files {
		if all := name + content; strings.Contains(all, "Quartz") || strings.Contains(all, token[:12]) {
			t.Errorf("%s holds a secret:\n%s", name, content)
		}
	}
	wantEqual(t, "files", strings.Join(slices.Sorted(maps.Keys(files)), " "), "artifacts/1-_redacted________.log artifacts/2-shot.png decisions.json manifest.json "+
		"patches/0001-turn-1.patch patches/0002-turn-2.patch pins.json recording.cast report.html report.json report.md transcript.txt")
	wantEqual(t, "the image", files["artifacts/2-shot.png"], samplePNG(t))
	manifest := decode[evidence.Manifest](t, files["manifest.json"])
	wantEqual(t, "masks in the log", manifest.Files[len(manifest.Files)-2].Redactions, 1)
	wantText(t, files["report.md"], "Secrets redacted: ", "Binary artifacts")

	w.write("../all.patch", files["patches/0001-turn-1.patch"])
	w.write("../next.patch", files["patches/0002-turn-2.patch"])
	w.sh("cd ../copy; git apply ../all.patch; git apply ../next.patch")
	wantEqual(t, "the patched files", w.read("../copy/config.env")+w.read("../copy/README.md")+w.read("../copy/logo.bin"), "PASSWORD=[redacted]*******\nmore\n# Store\n\x00\x01")

	_, files = run.exportBundle("--no-redact")
	wantText(t, files["patches/0001-turn-1.patch"], "+PASSWORD="+value)
	wantText(t, files["report.md"], "Not redacted", token)
}

func TestExportedRecordingPlaysWithSplitSecretsMasked(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	w.write("job.sh", `stty -echo; printf 'a zebra7-Qu'; read x; printf 'artz\033[31m-91x\033[0m b\nerror: zebra7-Quartz\n  -91x c\n'`)
	run := testRun{w, decode[struct{ ID string }](t, w.ok("POST", "/api/runs",
		object{"command": "sh job.sh", "cwd": w.project, "env": object{"API_KEY": "zebra7-Quartz-91x"}})).ID}
	run.awaitOutput("zebra7-Qu")
	run.post("/input", object{"data": "\n"})
	run.awaitEnd()
	run.pin(object{"line": 2})
	_, files := run.exportBundle()
	for name, content := range files {
		wantEqual(t, "part of the secret in "+name, strings.Contains(content, "zebra") || strings.Contains(content, "-91x"), false)
	}
	wantText(t, files["transcript.txt"], "a [redacted]******* b\nerror: [redacted]***\n  **** c\n")
	player, err := exec.LookPath("asciinema")
	if err != nil {
		t.Skip("asciinema is not on PATH, so the recording is not played")
	}
	w.write("../run.cast", files["recording.cast"])
	term := w.terminal(player, "cat", "../run.cast")
	wantEqual(t, "asciinema's exit code", term.wait(), 0)
	wantText(t, term.text(), "a [redacted]******* b")
}

func TestHostileTextStaysInertInABundle(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	run := w.scripted("--name", hostileText)
	run.turn("say "+hostileText, "write '<img src=x>`.md' x", `say '<viewport:note text="<script>x</script>"/>'`)
	pin := run.pin(object{"note": "```\n````\n# Heading\n" + hostileText})
	w.upload(pin, "../../evil.svg", `<svg xmlns="http://www.w3.org/2000/svg"><script>throw 1</script></svg>`)
	w.upload(pin, `..\<b>..`+"`.html", "<html><script>throw 1</script>")
	_, files := run.exportBundle()
	for name := range files {
		if !filepath.IsLocal(name) || strings.Contains(name, "..") || strings.HasPrefix(name, "artifacts/") && filepath.Ext(name) != ".txt" {
			t.Errorf("the bundle has a file named %q", name)
		}
	}
	page, err := goquery.NewDocumentFromReader(strings.NewReader(files["report.html"]))
	must(t, err)
	wantEqual(t, "live elements", page.Find("script, img, svg, a, b, link").Length(), 0)
	wantEqual(t, "headings", page.Find("h1").Length(), 1)
	wantEqual(t, "HTML that reached the renderer", strings.Contains(files["report.html"], "raw HTML omitted"), false)
	wantText(t, page.Find("h1").Text(), hostileText)
	for _, tab := range []string{"summary", "signals", "report", "export"} {
		wantEqual(t, "live elements in "+tab, w.page("/runs/"+run.id+"/summary?tab="+tab).Find(".box script, .box img").Length(), 0)
	}
}

func TestVerifyNamesEachDifference(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).start("echo hello")
	run.awaitEnd()
	path, files := run.exportBundle()
	files["transcript.txt"], files["../\x1b[2Jextra"] = strings.Replace(files["transcript.txt"], "hello", "jello", 1), "x"
	delete(files, "pins.json")
	var forged bytes.Buffer
	archive := zip.NewWriter(&forged)
	for _, name := range append(slices.Sorted(maps.Keys(files)), "report.md") {
		entry, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(entry, files[name])
		must(t, err)
	}
	must(t, archive.Close())
	must(t, os.WriteFile(path, forged.Bytes(), 0o600))
	stdout, _, code := run.try("", "verify", path)
	wantEqual(t, "the exit code", code, 1)
	wantEqual(t, "the verdict", stdout, "added: \"../\\x1b[2Jextra\"\nchanged: transcript.txt\ndoubled: report.md\nremoved: pins.json\n")
	_, stderr, _ := run.try("", "verify", "README.md")
	wantText(t, stderr, "not a valid zip file")
	_, stderr, _ = run.try("", "export", "none", "-o", "none.zip")
	wantText(t, stderr, "There is no run none")
	wantEqual(t, "a file was left", run.exists("none.zip"), false)
}
