package models

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestCopyIsCutAtItsLimitAndHasNoName(t *testing.T) {
	dir := t.TempDir()
	w, err := NewCopyWriter(dir, 1000)
	if err != nil {
		t.Fatal(err)
	}
	if names, _ := os.ReadDir(dir); len(names) > 0 {
		t.Errorf("a crash would leave %v", names)
	}
	// With its time and four values, each line counts for 100 bytes.
	for number := range int64(12) {
		if fitted, err := w.AddLine(number+1, 1, Now(), make([]byte, 44)); err != nil || fitted != (number < 10) {
			t.Fatalf("line %d: %v, %v", number+1, fitted, err)
		}
	}
	if fitted, err := w.AddEvent(1, Now(), "hook", false, nil); !fitted {
		t.Fatal("a full table kept a row out of another:", err)
	}
	file, tables, err := w.Finish(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if got := fmt.Sprint(tables[:2]); got != "[{events 1 false} {lines 10 true}]" {
		t.Error(got)
	}
}

func TestHistoryKeepsTheNewestQueriesOnce(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "viewport.sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.CreateRun(&Run{ID: "r", EnvKeys: []string{}}); err != nil {
		t.Fatal(err)
	}
	for i := range 62 {
		if err := db.RememberQuery(PastQuery{RunID: "r", Query: fmt.Sprint("SELECT ", min(i, 59))}); err != nil {
			t.Fatal(err)
		}
	}
	past, err := db.PastQueries("r")
	if err != nil || len(past) != 50 || past[0].Query != "SELECT 59" || past[49].Query != "SELECT 10" {
		t.Fatal(past, err)
	}
}
