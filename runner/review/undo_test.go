package review

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"viewport/models"
	"viewport/runner/workspace"
)

func TestUndoCutShortIsRecordedOnce(t *testing.T) {
	for name, recorded := range map[string]bool{"before its record": false, "after its record": true} {
		t.Run(name, func(t *testing.T) {
			check := func(errs ...error) {
				t.Helper()
				if err := errors.Join(errs...); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("HOME", t.TempDir())
			data, root := t.TempDir(), t.TempDir()
			db, err := models.Open(filepath.Join(data, "db"))
			check(err)
			defer db.Close()
			folder, path := workspace.NewStore(filepath.Join(data, "store")).Workspace(root), filepath.Join(root, "a.txt")
			start, err := folder.Snapshot(t.Context())
			check(err, os.WriteFile(path, []byte("one\n"), 0o644))
			end, err := folder.Snapshot(t.Context())
			check(err)
			diff, err := folder.Diff(t.Context(), "run", start, end)
			check(err)
			turn := &models.Turn{RunID: "run", State: models.TurnClosed, Review: models.Pending, Files: []models.TurnFile{fileOf(diff.Changes[0])}}
			check(db.CreateRun(&models.Run{ID: "run", EnvKeys: []string{}}), db.SaveTurn(turn), db.ReplaceTurnFiles(turn))

			job := restoring{
				Restore:   models.Restore{Token: "token", Workspace: root, TurnID: turn.ID, Keys: []string{turn.Files[0].Key}},
				Rejection: decisionOn(turn, models.ActionReject, "no", "api"), By: "api",
			}
			key, err := json.Marshal(job)
			check(err)
			var dying sync.WaitGroup
			dying.Go(func() {
				_ = folder.RestoreAndRecord(t.Context(), diff.Changes, workspace.Undo, string(key), func() error {
					if recorded {
						err = db.Tx(job.record)
					}
					runtime.Goexit() // leaves the journal, as a crash would
					return nil
				})
			})
			dying.Wait()

			next := &Review{db: db, store: workspace.NewStore(filepath.Join(data, "store"))}
			check(err, next.recoverRestores())
			turn, err = db.Turn(turn.ID)
			decisions, listErr := db.Decisions("run", 0, 10)
			check(err, listErr)
			if _, err := os.Stat(path); err == nil || turn.Review != models.Rejected || !turn.Files[0].Undone || len(decisions) != 2 {
				t.Errorf("got the file's error %v, the review %q, the files %+v and the record %+v", err, turn.Review, turn.Files, decisions)
			}
		})
	}
}
