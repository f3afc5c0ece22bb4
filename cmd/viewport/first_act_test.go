package main

import (
	"database/sql"
	"testing"
)

func TestRunHasItsOwnRightsFromItsFirstAct(t *testing.T) {
	needCurl(t)
	w := servedWorld(t)
	// The trigger keeps the server busy between starting a command and supervising it.
	db, err := sql.Open("sqlite", w.data.Join("viewport.sqlite")+"?_pragma=busy_timeout(10000)")
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TRIGGER slow AFTER UPDATE OF holder_pid ON runs BEGIN
		SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 500000) SELECT i FROM n); END`)
	must(t, err)
	run := w.start(`curl -so /dev/null -w 'bare %{http_code}\n' "$VIEWPORT_URL/api/runs" &
		curl -so /dev/null -w 'token %{http_code}\n' -H "Authorization: Bearer $VIEWPORT_RUN_TOKEN" "$VIEWPORT_URL/api/health"; wait`)
	run.awaitEnd()
	wantText(t, run.recording(), "bare 403", "token 200")
}
