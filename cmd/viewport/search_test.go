package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"viewport/models"
	"viewport/runner/search"
)

// find searches for a text. Filters come in pairs.
func (w *world) find(text string, filters ...string) search.Result {
	w.t.Helper()
	query := url.Values{"q": {text}}
	for pair := range slices.Chunk(filters, 2) {
		query.Set(pair[0], pair[1])
	}
	return decode[search.Result](w.t, w.ok("GET", "/api/search?"+query.Encode(), nil))
}

// findAll follows a search through all of its pages.
func (w *world) findAll(text string, limit int) (hits []search.Hit) {
	w.t.Helper()
	for cursor := ""; ; {
		page := w.find(text, "limit", fmt.Sprint(limit), "cursor", cursor)
		if hits, cursor = append(hits, page.Hits...), string(page.NextCursor); cursor == "" {
			return hits
		}
	}
}

func hitTexts(hits []search.Hit, kind models.TextKind) string {
	var texts []string
	for _, hit := range hits {
		if hit.Kind == kind {
			texts = append(texts, hit.Text)
		}
	}
	return strings.Join(texts, "|")
}

// printed makes an ended run that printed a text.
func (w *world) printed(text string) testRun {
	w.t.Helper()
	w.write("../printed", text)
	run := w.start("cat ~/printed")
	run.awaitEnd()
	return run
}

func TestSearchIsLiteralInAnyCaseAndOfAnyLength(t *testing.T) {
	w := servedWorld(t)
	w.printed("panic: \"nil\" (x* here\n100% of a_b\nΟΔΥΣΣΕΎΣ Größe\n日本語\n<script>alert(1)</script>\n" + strings.Repeat("z", 5000) + "Q" + strings.Repeat("z", 5000) + "\n")
	for query, want := range map[string]string{
		`PANIC: "nil" (x*`: `panic: "nil" (x* here`, "%": "100% of a_b", "_B": "100% of a_b", "οδυσσεύς": "ΟΔΥΣΣΕΎΣ Größe", "Ö": "ΟΔΥΣΣΕΎΣ Größe",
		"本": "日本語", "n.l": "", "a%b": "", "nil OR 100": "", "here 100": "", "' OR 1=1 --": "",
		"q": "…" + strings.Repeat("z", 100) + "Q" + strings.Repeat("z", 300) + "…",
	} {
		wantEqual(t, query, hitTexts(w.find(query).Hits, models.TerminalText), want)
	}
	page := w.page("/search?q=" + url.QueryEscape("<SCRIPT>"))
	wantEqual(t, "the marked match", page.Find(".match mark").Text(), "<script>")
	wantEqual(t, "scripts in the page's body", page.Find("body script").Length(), 0)
	for query, code := range map[string]string{
		"": "bad_query", "q=a%0Ab": "bad_query", "q=%ff": "bad_query", "q=a&cursor=x": "bad_cursor", "q=a&status=x": "bad_status",
		"q=a&since=x": "bad_date", "q=a&limit=0": "bad_number",
	} {
		wantRefusal(t, w.call("GET", "/api/search?"+query, nil), 400, code)
	}
	wantRefusal(t, w.call("GET", "/api/search?q=a&run=none", nil), 404, "not_found")
}

func TestSearchPagesThroughStoredAndLiveLinesOnceEach(t *testing.T) {
	w := servedWorld(t)
	const count = 400_000
	ended := w.start(fmt.Sprint("seq ", count))
	ended.awaitEnd()
	live := w.start(fmt.Sprintf(`seq %d; printf 'on the %%s' screen; sleep 600`, count))
	eventually(t, "the unfinished line", func() bool { return len(w.find("on the screen").Hits) == 1 })
	eventually(t, "the first run's text", func() bool { return !w.find("x").Behind })
	var want []string
	for _, run := range []testRun{live, ended} {
		for n := 1; n <= count; n++ {
			if strings.Contains(fmt.Sprint(n), "9999") {
				want = append(want, fmt.Sprint(run.id, " ", n, " ", n))
			}
		}
	}
	check := func() {
		t.Helper()
		var got []string
		for _, hit := range w.findAll("9999", 7) {
			got = append(got, fmt.Sprint(hit.RunID, " ", *hit.Line, " ", hit.Text))
		}
		wantEqual(t, "hits", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	check()
	w.viewport(w.crash())
	eventually(t, "the unfinished line again", func() bool { return len(w.find("on the screen").Hits) == 1 })
	check()

	today, yesterday := time.Now().Format(time.DateOnly), time.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	for filter, hits := range map[[2]string]int{
		{"run", ended.id}: 1, {"run", live.id}: 1, {"status", "running"}: 1, {"status", "killed"}: 0, {"agent", "codex"}: 0,
		{"workspace", w.project}: 2, {"workspace", w.home}: 0, {"until", today}: 2, {"until", yesterday}: 0, {"since", yesterday}: 2,
		{"since", time.Now().Add(time.Hour).Format(time.RFC3339)}: 1,
	} {
		wantEqual(t, fmt.Sprint(filter), len(w.find("399999", filter[:]...).Hits), hits)
	}
	w.ok("DELETE", ended.api(""), nil)
	live.post("/kill", nil)
	live.awaitEnd()
	w.ok("DELETE", live.api(""), nil)
	next := w.printed("next\n")
	wantEqual(t, "hits once deleted", len(w.find("9999").Hits), 0)
	wantEqual(t, "the run that is left", w.find("next").Hits[0].RunID, next.id)
}

func TestSearchCoversPromptsRepliesCommandsDiffsAndNotes(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.prompt(`write "a b/é.go" 'draft walrus'`, "shell true walrus", "await ../go")
	awaitHits := func(kind models.TextKind, want string) {
		t.Helper()
		eventually(t, fmt.Sprint(kind, " hits ", want), func() bool { return hitTexts(w.findAll("WALRUS", 2), kind) == want })
	}
	awaitHits(models.DiffText, "+draft walrus")
	w.write("a b/é.go", "final walrus\n")
	w.write("../go", "")
	run.awaitTurn(1)
	awaitHits(models.DiffText, "+final walrus")
	awaitHits(models.CommandText, "true walrus")
	run.turn("say the walrus is done")
	awaitHits(models.ReplyText, "the walrus is done")
	awaitHits(models.PromptText, `write "a b/é.go" 'draft walrus'|shell true walrus|say the walrus is done`)
	pin := run.pin(object{"note": "first\na walrus"})
	awaitHits(models.NoteText, "a walrus")
	w.ok("PUT", fmt.Sprint("/api/pins/", pin.ID), object{"note": "walrus again"})
	awaitHits(models.NoteText, "walrus again")
	wantEqual(t, "by path", hitTexts(w.find("B/É").Hits, models.DiffText), "a b/é.go")
	wantText(t, hitTexts(w.find("scripted-agent").Hits, models.CommandText), "scripted-agent")

	b := w.browse("/search")
	b.fill("[name=q]", "walru")
	b.press("s")
	b.awaitText(".match mark", "walrus")
	b.shoot("search")
	b.click(".match[href*='line=']")
	b.awaitText("dialog .line.hit", "walrus")
	b.press(kb.Escape)
	b.awaitGone("dialog")
	b.click(".match[href$='selection=true+walrus']")
	b.awaitText("dialog .line.hit", "true walrus")
	b.press(kb.Escape)
	b.fill("[name=q]", "walrus?")
	b.awaitText("#hits", "Nothing found")
	b.fill("[name=q]", "final walrus")
	b.press(kb.Enter)
	b.await(`location.search.includes("q=final+walrus")`)
	b.asPhone()
	b.setScheme("dark")
	b.shoot("search-phone")
	b.click(".match[href^='/turns/']")
	b.awaitText(".turn", "é.go")

	w.ok("DELETE", fmt.Sprint("/api/pins/", pin.ID), nil)
	awaitHits(models.NoteText, "")
}

func TestTurnThatEndsAsTheServerStopsIsIndexed(t *testing.T) {
	w := servedWorld(t)
	w.start("echo started; sleep 600").awaitOutput("started")
	w.write("late.txt", "written last\n")
	w.viewport("stop")
	w.viewport()
	eventually(t, "the diff", func() bool { return hitTexts(w.find("written last").Hits, models.DiffText) == "+written last" })
}

// castScript gives a shell script that prints a recording with its pauses, the long ones shortened.
func castScript(t *testing.T, name string) (script string, cols, rows int) {
	file, err := os.Open("../../runner/screen/testdata/" + name + ".cast.gz")
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	cast := json.NewDecoder(unzipped)
	var header struct{ Width, Height int }
	must(t, cast.Decode(&header))
	script = "stty raw -echo\n"
	for last := 0.0; cast.More(); {
		var at float64
		var kind, text string
		must(t, cast.Decode(&[]any{&at, &kind, &text}))
		if kind != "o" {
			continue
		}
		if at-last > 0.01 {
			script += fmt.Sprintf("sleep %.3f\n", min(at-last, 0.02))
		}
		script, last = script+"printf %s '"+strings.ReplaceAll(text, "'", `'\''`)+"'\n", at
	}
	return script, header.Width, header.Height
}

func TestSearchFindsTheConversationInAgentsRecordings(t *testing.T) {
	w := servedWorld(t)
	for _, agent := range []string{"claude", "codex", "gemini"} {
		script, cols, rows := castScript(t, agent)
		w.write("../"+agent+".sh", script)
		run := testRun{w, decode[models.Run](t, w.ok("POST", "/api/runs", object{"command": "sh ~/" + agent + ".sh", "cwd": w.project, "cols": cols, "rows": rows})).ID}
		run.awaitEnd()
		for _, phrase := range []string{
			"Add a greeting helper.", "Added greet.py, used it in main.py and updated the changelog.", "Make it friendlier.", "The greeting is friendlier now.",
		} {
			wantText(t, hitTexts(w.find(strings.ToUpper(phrase), "run", run.id).Hits, models.TerminalText), phrase)
		}
	}
}
