package models

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func openAt(t *testing.T, path string) *DB {
	t.Helper()
	db, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestANewerDatabaseIsRefusedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "viewport.sqlite")
	db := openAt(t, path)
	if err := db.write.Exec("PRAGMA user_version = 9999").Error; err != nil {
		t.Fatal(err)
	}
	db.Close()
	before, _ := os.ReadFile(path)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "newer Viewport") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(path); len(before) == 0 || !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestDeletingARunFreesItsSpace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "viewport.sqlite")
	db := openAt(t, path)
	output := make([]byte, 8<<20)
	_, _ = rand.Read(output)
	for _, err := range []error{
		db.CreateRun(&Run{ID: "run", EnvKeys: []string{}}), db.AddChunk(&Chunk{RunID: "run", FirstEvent: 1, LastEvent: 1, Data: output}),
		db.DeleteRun("run"), db.Close(),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Size() > 2<<20 {
		t.Errorf("the database has %d bytes: %v", info.Size(), err)
	}
}
