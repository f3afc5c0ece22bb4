package main

import (
	"database/sql"
	"testing"
	"time"

	"viewport/runner/config"
	"viewport/runner/retention"
)

func (w *world) diskUse() retention.DiskUse {
	w.t.Helper()
	return decode[struct{ DiskUse retention.DiskUse }](w.t, w.ok("GET", "/api/retention", nil)).DiskUse
}

func (r testRun) kept() bool { return r.call("GET", r.api(""), nil).status == 200 }

func TestRetentionTakesTheOldestAndNeverAnActiveOrPinnedRun(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	ended := func() testRun {
		run := w.start("echo done")
		run.awaitEnd()
		return run
	}
	active, pinned, first, second, third := w.start("cat"), ended(), ended(), ended(), ended()
	pinned.pin(object{})
	w.ok("PUT", "/api/retention", object{"maxAgeDays": 1, "maxMegabytes": 1000})
	wantEqual(t, "within the limits", first.kept(), true)
	wantRefusal(t, w.call("PUT", "/api/retention", object{"maxRuns": -1}), 400, "bad_limit")

	b := w.browse("/settings")
	b.fill("#maxAgeDays", "30")
	b.fill("#maxRuns", "2")
	eval[string](b, `maxMegabytes.value = ""`)
	eval[bool](b, "(window.confirm = () => true, true)")
	b.click("#retention-form button")
	eventually(t, "the oldest run to go", func() bool { return !first.kept() })
	b.shoot("retention")
	wantEqual(t, "within the count", second.kept() && third.kept(), true)

	w.write("../noise.sh", "head -c 3000000 /dev/urandom | od -x")
	large := w.start("sh ../noise.sh")
	large.awaitEnd()
	w.ok("PUT", "/api/retention", object{"maxMegabytes": 2})
	wantEqual(t, "kept past the size", second.kept() || large.kept(), false)

	last := ended()
	w.ok("PUT", "/api/retention", config.Retention{MaxAgeDays: float64(time.Microsecond) / float64(24*time.Hour)})
	wantEqual(t, "kept past the age", last.kept(), false)
	wantEqual(t, "the active and the pinned run are kept", active.kept() && pinned.kept(), true)
}

func TestDeletingARunFreesAllThatItKept(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	empty := w.diskUse()
	run := w.scripted()
	run.turn("shell head -c 300000 /dev/urandom | od -x > noise.txt", "say done")
	w.upload(run.pin(object{"note": "keep"}), "a.txt", "attached")
	eventually(t, "the diff to be indexed", func() bool { return w.diskUse().Database > empty.Database+200_000 })
	run.summary()
	run.post("/kill", nil)
	run.awaitEnd()
	if used := w.diskUse(); used.Snapshots == 0 || used.Artifacts != 8 {
		t.Fatalf("disk use is %+v", used)
	}
	w.ok("DELETE", run.api(""), nil)
	wantEqual(t, "disk use", w.diskUse(), empty)
	wantEqual(t, "the database's file", int64(len(readFile(t, w.data.Join("viewport.sqlite")))), empty.Database)

	w.viewport("stop")
	db, err := sql.Open("sqlite", w.data.Join("viewport.sqlite"))
	must(t, err)
	defer db.Close()
	for _, table := range []string{"runs", "chunks", "checkpoints", "line_blocks", "hook_reports", "turns", "turn_files", "tool_calls", "pins", "artifacts", "search_entries", "readings"} {
		var rows int
		must(t, db.QueryRow("SELECT count(*) FROM "+table).Scan(&rows))
		wantEqual(t, "rows in "+table, rows, 0)
	}
}
