package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"viewport/runner/analysis"
	"viewport/runner/proc"
)

const endlessCount = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) "

type analysed struct {
	Columns   []string
	Rows      json.RawMessage
	Truncated bool
	Copy      analysis.Copy
}

func (r testRun) tryAnalysis(query string) answer {
	r.t.Helper()
	return r.call("POST", r.api("/analysis"), map[string]string{"query": query})
}

func (r testRun) analyse(query string) analysed {
	r.t.Helper()
	return decode[analysed](r.t, r.post("/analysis", map[string]string{"query": query}))
}

func (r testRun) wantRows(query, rows string) {
	r.t.Helper()
	wantEqual(r.t, query, string(r.analyse(query).Rows), rows)
}

func (r testRun) analysisState() analysis.State {
	r.t.Helper()
	return decode[analysis.State](r.t, r.ok("GET", r.api("/analysis"), nil))
}

func TestAnalysisSeesOneRunWhole(t *testing.T) {
	w := servedWorld(t)
	other := w.scripted()
	other.turn("write other.txt elsewhere")
	run := w.scripted()
	run.turn(`write a.txt $'one\ntwo'`, "shell echo made > b.txt; exit 3", "say All done")
	eventually(t, "the calls", func() bool {
		run.post("/analysis/freeze", nil)
		return string(run.analyse("SELECT count(*) FROM tool_calls WHERE outcome <> 'running'").Rows) == "[[2]]"
	})
	run.wantRows("SELECT number, reply, state, files FROM turns", `[[1,"All done","closed",2]]`)
	run.wantRows("SELECT turn, path, old_path, source, added FROM files", `[[1,"a.txt",null,"write",2],[1,"b.txt",null,"shell",1]]`)
	run.wantRows("SELECT turn, name, outcome FROM tool_calls", `[[1,"Write","done"],[1,"Bash","failed"]]`)
	run.wantRows("SELECT count(*) FROM lines WHERE text LIKE '%elsewhere%' OR event_id NOT IN (SELECT id FROM events)", "[[0]]")
	run.wantRows("SELECT count(*) = max(id), count(*) = count(unixepoch(at)) FROM events", "[[1,1]]")
	run.wantRows("SELECT name FROM sqlite_schema", `[["events"],["lines"],["turns"],["files"],["tool_calls"],["model_calls"]]`)
	for _, example := range run.analysisState().Examples {
		run.analyse(example.Query)
	}
}

func TestAnalysisOfARunThatHasJustEndedHasItsLastTurn(t *testing.T) {
	run := servedWorld(t).start("echo text > made.txt")
	run.awaitEnd()
	run.wantRows("SELECT state, path FROM turns JOIN files ON turn_id = turns.id", `[["closed","made.txt"]]`)
	wantEqual(t, "the caveats", len(run.analysisState().Copy.Caveats), 0)
}

func TestAnalysisRefuses(t *testing.T) {
	w := servedWorld(t)
	run, target := w.printed("one\ntwo\n"), w.path("made.db")
	database := filepath.Join(string(w.data), "viewport.sqlite")
	for code, queries := range map[string][]string{
		"read_only": {
			"ATTACH '" + database + "' AS other", "ATTACH '" + target + "' AS other", "/**/ attach ':memory:' AS m",
			"VACUUM INTO '" + target + "'", "VACUUM", "VACUUM temp", "DELETE FROM lines", "UPDATE lines SET text = '' RETURNING *",
			"WITH x AS (SELECT 1) INSERT INTO lines (text) SELECT * FROM x", "DROP TABLE lines", "CREATE TEMP TABLE t (x)", "BEGIN", "ANALYZE",
			"PRAGMA query_only = OFF", "PRAGMA hard_heap_limit = 0", "EXPLAIN PRAGMA temp_store = FILE", "SELECT * FROM pragma_optimize",
		},
		"several_statements": {"SELECT 1; SELECT 2", "SELECT 1; DELETE FROM lines", "SELECT 1; PRAGMA query_only = OFF", "SELECT 1; nonsense"},
		"value_limit": {
			"SELECT zeroblob(1000000000)", "SELECT length(randomblob(900000000))", "SELECT zeroblob(5000000), zeroblob(5000000)",
			"WITH RECURSIVE s(x) AS (SELECT 'x' UNION ALL SELECT x || x FROM s) SELECT max(length(x)) FROM s",
		},
		"memory_limit": {endlessCount + "SELECT x, zeroblob(1000000) || x FROM c ORDER BY 1 DESC"},
		"time_limit":   {endlessCount + "SELECT count(*) FROM c"},
		"bad_query":    {" ", "-- nothing", "SELEC 1", "SELECT * FROM runs", "SELECT 1\x00; DELETE FROM lines", "SELECT load_extension('" + target + "')"},
		"too_large":    {"SELECT '" + strings.Repeat("x", 64<<10) + "'"},
	} {
		for _, query := range queries {
			got := decode[struct{ Error string }](t, run.tryAnalysis(query).body)
			if got.Error != code {
				t.Errorf("%.80s: got %q, want %s", query, got.Error, code)
			}
		}
	}
	wantRefusal(t, run.tryAnalysis("SELECT nope FROM lines"), 400, "bad_query", "no such column: nope")
	wantRefusal(t, w.call("POST", "/api/runs/none/analysis", `{"query":"SELECT 1"}`), 404, "not_found")
	wantEqual(t, "a file was made", w.exists("made.db"), false)
	run.wantRows("SELECT text FROM lines; -- still there", `[["one"],["two"]]`)
	run.wantRows(`SELECT value, 'a;b' FROM json_each('[7]')`, `[[7,"a;b"]]`)
	run.wantRows("SELECT name FROM pragma_table_info('lines') LIMIT 1", `[["number"]]`)
}

func TestAnalysisValuesAndRowLimits(t *testing.T) {
	run := servedWorld(t).printed("bad \xff byte")
	run.wantRows("SELECT 9007199254740991, 9007199254740993, -9223372036854775808, 0.1 + 0.2, 2.0, 1e999, -1e999",
		`[[9007199254740991,"9007199254740993","-9223372036854775808",0.30000000000000004,2.0,"Infinity","-Infinity"]]`)
	run.wantRows("SELECT NULL, '', x'', x'00ff', 'é' || char(0) || 'z'", `[[null,"",{"base64":""},{"base64":"AP8="},"é\u0000z"]]`)
	invalid := decode[[][]struct {
		Text   string
		Base64 []byte
	}](t, string(run.analyse("SELECT data FROM events WHERE type = 'output'").Rows))[0][0]
	wantEqual(t, "the text", invalid.Text, "bad \ufffd byte")
	wantEqual(t, "the bytes", string(invalid.Base64), "bad \xff byte")
	run.wantRows("SELECT 1 WHERE 0", "[]")
	for query, want := range map[string]string{
		"SELECT x FROM c LIMIT 10000": "10000 false", "SELECT x FROM c": "10000 true", "SELECT zeroblob(3000000) FROM c": "2 true",
	} {
		got := run.analyse(endlessCount + query)
		wantEqual(t, query, fmt.Sprint(len(decode[[]any](t, string(got.Rows))), got.Truncated), want)
	}
}

func TestAnalysisStaysFrozenAndKeepsHistory(t *testing.T) {
	w := servedWorld(t)
	run, query := w.start("stty -echo; echo before; read x; echo after; cat"), "SELECT text FROM lines"
	run.awaitOutput("before")
	wantEqual(t, "the copy before any query", run.analysisState().Copy, nil)
	first := run.analyse(query).Copy
	wantEqual(t, "the run was active", first.RunActive, true)
	run.post("/input", map[string]string{"data": "\n"})
	run.awaitOutput("after")
	run.wantRows(query, `[["before"]]`)
	run.tryAnalysis("DROP TABLE lines")
	wantEqual(t, "when it was frozen", run.analyse(query).Copy.FrozenAt, first.FrozenAt)
	run.post("/analysis/freeze", nil)
	run.wantRows(query, `[["before"],["after"]]`)

	w.viewport("restart")
	history := run.analysisState().History
	wantEqual(t, "the history's length", len(history), 2)
	wantEqual(t, "the newest query", history[0].Query, query)
	wantText(t, string(history[1].Problem), "read-only")
}

func TestAnalysisLeavesNothingBehind(t *testing.T) {
	w := servedWorld(t)
	server, folder := w.server(), filepath.Join(string(w.data), "analysis")
	wantOpenCopies := func(want int) {
		t.Helper()
		if runtime.GOOS != "linux" {
			return
		}
		eventually(t, fmt.Sprint(want, " open copies"), func() bool {
			links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", server.PID))
			return want == len(slices.DeleteFunc(links, func(link string) bool {
				path, _ := os.Readlink(link)
				return !strings.Contains(path, "/analysis/copy-")
			}))
		})
	}
	var run testRun
	for range 9 {
		run = w.printed("text\n")
		run.analyse("SELECT 1")
		run.post("/analysis/freeze", nil)
	}
	wantOpenCopies(8)
	w.ok("DELETE", run.api(""), nil)
	wantOpenCopies(7)

	url, start := server.URL()+w.newest().api("/analysis"), time.Now()
	go func() {
		if response, err := httpClient.Post(url, "", strings.NewReader(`{"query":"`+endlessCount+`SELECT count(*) FROM c"}`)); err == nil {
			response.Body.Close()
		}
	}()
	var children []proc.Process
	eventually(t, "the query's process", func() bool {
		tree, err := proc.Tree(server.PID, func(proc.Process) bool { return false })
		must(t, err)
		children = slices.DeleteFunc(tree, func(p proc.Process) bool {
			arguments, _ := exec.Command("ps", "-o", "args=", "-p", fmt.Sprint(p.PID)).Output()
			return !strings.Contains(string(arguments), analysis.Command)
		})
		return len(children) == 1
	})
	w.crash()
	eventually(t, "the query's process to end", func() bool { return !alive(children[0].PID) })
	wantEqual(t, "it ended with the server, and not by its own timer", time.Since(start) < 2*analysis.TimeLimit, true)
	left, err := os.ReadDir(folder)
	must(t, err)
	wantEqual(t, "the files left", len(left), 0)
}
