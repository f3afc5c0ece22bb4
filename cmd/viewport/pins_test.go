package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/pins"
)

func (r testRun) pin(request object) models.Pin {
	r.t.Helper()
	return decode[models.Pin](r.t, r.post("/pins", request))
}

func (r testRun) pins() []models.Pin {
	r.t.Helper()
	return decode[struct{ Pins []models.Pin }](r.t, r.ok("GET", r.api("/pins"), nil)).Pins
}

type contextAnswer struct {
	pins.Place
	FirstLine, LastLine int64
	Clipped             bool
	Text                string
	Events              []struct{ ID int64 }
}

func (r testRun) context(query string) contextAnswer {
	r.t.Helper()
	return decode[contextAnswer](r.t, r.ok("GET", r.api("/context?"+query), nil))
}

func (w *world) upload(pin models.Pin, name, content string) answer {
	w.t.Helper()
	var body strings.Builder
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", name)
	must(w.t, err)
	_, err = io.WriteString(file, content)
	must(w.t, err)
	must(w.t, form.Close())
	return w.call("POST", fmt.Sprintf("/api/pins/%d/artifacts", pin.ID), body.String(), "Content-Type", form.FormDataContentType())
}

func (w *world) artifactFiles() []string {
	files, err := filepath.Glob(w.data.Join("artifacts", "*", "*"))
	must(w.t, err)
	return files
}

func samplePNG(t *testing.T) string {
	var encoded bytes.Buffer
	must(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 40, 30))))
	return encoded.String()
}

func TestContextIsABoundedWindowByLinesOrEvents(t *testing.T) {
	w := servedWorld(t)
	run := w.start("seq 300000")
	run.awaitEnd()
	// The first block ends near line 45,541, so this crosses into the second.
	wide := run.context("line=45000&toLine=46000&before=2&after=1")
	wantEqual(t, "a span's text", wide.Text+"\n", w.sh("seq 44998 46001; echo .")[:1004*6])
	wantEqual(t, "at the start", run.context("line=1&after=1").Text, "1\n2")
	wantEqual(t, "at the end", run.context("line=300000&before=1").Text, "299999\n300000")
	all := run.context("line=5000&toLine=300000&before=9223372036854775807&after=9223372036854775807")
	wantEqual(t, "the largest window", fmt.Sprint(all.FirstLine, all.LastLine, all.Clipped), "4000 6999 true")

	for _, line := range []int64{1, 45541, 45542, 222222, 300000} {
		event := run.context(fmt.Sprint("line=", line)).EventID
		got := run.context(fmt.Sprintf("eventId=%d&before=0&after=0", event))
		if got.Line > line || got.ToLine < line || len(got.Events) != 1 || got.Events[0].ID != event {
			t.Errorf("event %d wrote line %d, but its context is %+v, with events %v", event, line, got.Place, got.Events)
		}
	}
	wantEqual(t, "the present", run.context("before=0").Text, "300000")
	wantRefusal(t, w.call("GET", run.api("/context?line=300001"), nil), 404, "no_such_line", "300000")
	wantRefusal(t, w.call("GET", run.api("/context?eventId=99999999"), nil), 404, "no_such_event")
	wantRefusal(t, w.call("GET", run.api("/context?line=5&toLine=4"), nil), 400, "bad_span")

	silent := w.start("true")
	silent.awaitEnd()
	wantEqual(t, "a silent run", silent.context("").Text, "")
	wantText(t, w.page(fmt.Sprint("/pins/", silent.pin(nil).ID)).Text(), "printed no text")
}

func TestPinKeepsItsTextWhenTheScreenChanges(t *testing.T) {
	w := servedWorld(t)
	run := w.start(`stty -echo; printf 'one\nbuilding 1 of 2'; read x; printf '\r\033[Kinserted\none more\n'; read x`)
	run.awaitOutput("building")
	steady, passing := run.pin(object{"line": 1}), run.pin(object{"selection": "building 1"})
	wantEqual(t, "the selection's line", fmt.Sprint(passing.Line, " ", passing.Text), "2 building 1 of 2")
	run.post("/input", object{"data": "\r"})
	run.awaitOutput("one more")
	page := w.page(fmt.Sprint("/pins/", passing.ID))
	wantEqual(t, "the text as pinned", page.Find("#as-pinned pre").Text(), "building 1 of 2")
	wantEqual(t, "lines shown as the pin's", page.Find(".line.hit").Length(), 0)
	wantEqual(t, "the line that stayed", w.page(fmt.Sprint("/pins/", steady.ID)).Find(".line.hit").Text(), "one\n")
	wantRefusal(t, w.call("POST", run.api("/pins"), object{"note": strings.Repeat("é", pins.MaxNote+1)}), 413, "too_large", "10000")
	wantEqual(t, "pins", len(run.pins()), 2)
}

func TestRunMayPinOnlyItself(t *testing.T) {
	needCurl(t)
	w := servedWorld(t)
	other := w.printed("private\n")
	run := w.start(`read go; for id in $VIEWPORT_RUN_ID ` + other.id + `; do curl -s -o /dev/null -w 'status %{http_code}\n' ` +
		`-H "Authorization: Bearer $VIEWPORT_RUN_TOKEN" -d '{"note":"mine"}' $VIEWPORT_URL/api/runs/$id/pins; done`)
	run.post("/input", object{"data": "\r"})
	run.awaitEnd()
	wantText(t, run.transcript(), "status 201\nstatus 403")
	wantEqual(t, "who pinned", run.pins()[0].Device, models.Device("run "+run.id))
}

func TestArtifactsAreInertLimitedAndFreed(t *testing.T) {
	w := servedWorld(t)
	const markup = `</textarea><img src=x onerror=alert(1)><svg onload=alert(1)>`
	run := w.printed(markup + "\n")
	pin := run.pin(object{"note": markup + " ../../x"})
	for _, c := range []struct{ name, content, label, served string }{
		{"../../../escape.html", "<html><script>alert(1)</script>", "escape.html", "application/octet-stream attachment"},
		{`..\..\x.png`, `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`, "x.png", "application/octet-stream attachment"},
		{"..", "", "file", "application/octet-stream attachment"},
		{`"><img src=x onerror=alert(1)>é.html`, samplePNG(t), `"><img src=x onerror=alert(1)>é.html`, "image/png inline"},
	} {
		artifact := decode[models.Artifact](t, w.upload(pin, c.name, c.content).body)
		wantEqual(t, "label", artifact.Name, c.label)
		wantEqual(t, "hash", artifact.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(c.content))))
		got := w.call("GET", fmt.Sprint("/api/artifacts/", artifact.ID), nil)
		disposition, _, _ := strings.Cut(got.header.Get("Content-Disposition"), ";")
		wantEqual(t, "content", got.body, c.content)
		wantEqual(t, "served as", got.header.Get("Content-Type")+" "+disposition, c.served)
		wantText(t, got.header.Get("Content-Security-Policy"), "sandbox")
	}
	for _, path := range []string{fmt.Sprint("/pins/", pin.ID), "/runs/" + run.id + "?eventId=" + fmt.Sprint(pin.EventID), "/search?q=onerror"} {
		page := w.page(path)
		wantText(t, page.Text(), markup)
		wantEqual(t, "live markup in "+path, page.Find("body script, [onerror], [onload]").Length(), 0)
	}

	wantRefusal(t, w.upload(pin, "big", strings.Repeat("x", pins.MaxArtifactBytes+1)), 413, "too_large", "100 MB")
	wantRefusal(t, w.call("POST", fmt.Sprintf("/api/pins/%d/artifacts", pin.ID), "text"), 400, "bad_body", `"file"`)
	wantRefusal(t, w.upload(models.Pin{ID: 99}, "a", "b"), 404, "not_found")
	files := w.artifactFiles()
	wantEqual(t, "files", len(files), 4)
	info, err := os.Stat(files[0])
	must(t, err)
	wantEqual(t, "mode and folder", fmt.Sprint(info.Mode(), " ", filepath.Base(filepath.Dir(files[0]))), "-rw------- "+run.id)

	w.ok("DELETE", fmt.Sprint("/api/artifacts/", run.pins()[0].Artifacts[0].ID), nil)
	wantEqual(t, "files after one is removed", len(w.artifactFiles()), 3)
	w.upload(run.pin(nil), "kept", "kept")
	w.ok("DELETE", fmt.Sprint("/api/pins/", pin.ID), nil)
	wantEqual(t, "files after their pin is removed", len(w.artifactFiles()), 1)
	w.ok("DELETE", run.api(""), nil)
	wantEqual(t, "files after the run is deleted", len(w.artifactFiles()), 0)
}

func TestCrashDuringAnUploadLeavesNoFile(t *testing.T) {
	w := servedWorld(t)
	run := w.printed("x\n")
	pin := run.pin(nil)
	stored := decode[models.Artifact](t, w.upload(pin, "stored", "its row is stored").body)
	kept := w.artifactFiles()[0]
	body, sender := io.Pipe()
	form := multipart.NewWriter(sender)
	address, sent := fmt.Sprintf("%s/api/pins/%d/artifacts", w.server().URL(), pin.ID), make(chan error)
	go func() {
		response, err := http.Post(address, form.FormDataContentType(), body)
		if err == nil {
			response.Body.Close()
		}
		sent <- err
	}()
	file, err := form.CreateFormFile("file", "half")
	must(t, err)
	_, err = file.Write(make([]byte, 1<<20))
	must(t, err)
	eventually(t, "the upload to reach the disk", func() bool { return len(w.artifactFiles()) == 2 })
	port := w.crash()
	sender.Close()
	t.Log("the upload ended with:", <-sent)
	must(t, os.Rename(kept, w.data.Join("artifacts", "incoming", run.id+"."+filepath.Base(kept))))
	w.viewport(port)
	wantEqual(t, "files", strings.Join(w.artifactFiles(), ","), kept)
	wantEqual(t, "the upload that had only to be moved", w.ok("GET", fmt.Sprint("/api/artifacts/", stored.ID), nil), "its row is stored")
}
