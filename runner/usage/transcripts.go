package usage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

const (
	maxPath        = 4096
	maxTranscripts = 1000
	// maxBytes is how much is read for one run, in all its transcripts.
	maxBytes = 4 << 30
)

// transcript is a file as it was last seen.
type transcript struct {
	*models.Transcript
	seen    fs.FileInfo // nil until it has been read to its end
	problem error       // why it could not be read
	missing bool
	ragged  bool // it ends inside a line
}

func (f *follower) addTranscript(tx *models.DB, file agent.Transcript) error {
	// The name holds the session's id, and one file can be reached by several paths.
	name := filepath.Base(file.Path)
	if file.Path == "" || f.met[name] {
		return nil
	}
	f.met[name] = true
	if len(f.transcripts) == maxTranscripts || len(file.Path)+len(file.Session)+len(file.Subagent) > maxPath || !filepath.IsAbs(file.Path) {
		f.noteIncident(fmt.Sprintf("A transcript was not read: its path is not usable, or the run has more than %d.", maxTranscripts))
		return nil
	}
	row := &models.Transcript{RunID: f.runID, Path: file.Path, Session: file.Session, Subagent: file.Subagent}
	f.transcripts = append(f.transcripts, &transcript{Transcript: row})
	return tx.SaveTranscript(row)
}

func (f *follower) readTranscripts() error {
	for i := 0; i < len(f.transcripts); i++ {
		t := f.transcripts[i]
		if err := errors.Join(f.findSubagents(t), f.readTranscript(t)); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) findSubagents(t *transcript) error {
	files := f.transcriber.Subagents(agent.Transcript{Path: t.Path, Session: t.Session, Subagent: t.Subagent})
	files = slices.DeleteFunc(files, func(file agent.Transcript) bool {
		return f.met[filepath.Base(file.Path)] || f.hasPast(t) && f.predatesRun(file.Path)
	})
	if len(files) == 0 {
		return nil
	}
	return f.commit(func(tx *models.DB) (err error) {
		for _, file := range files {
			err = errors.Join(err, f.addTranscript(tx, file))
		}
		return err
	})
}

// predatesRun tells the subagents of a resumed session's past. File times can be coarse.
func (f *follower) predatesRun(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().Before(f.run.StartedAt.Add(-2*time.Second))
}

// readTranscript reads a file to its present end. What is wrong with the file is the transcript's problem, and no error.
func (f *follower) readTranscript(t *transcript) error {
	info, err := os.Stat(t.Path)
	t.missing = errors.Is(err, fs.ErrNotExist)
	if t.missing || err == nil && t.seen != nil && info.Size() == t.seen.Size() && info.ModTime().Equal(t.seen.ModTime()) {
		return nil
	}
	var lines *lineReader
	if err == nil {
		lines, err = openLines(t.Transcript, info, f.bytesLeft(t))
	}
	if err == nil {
		defer lines.close()
	}
	for more := err == nil; more; {
		var b batch
		b, more, err = f.readBatch(t, lines)
		if err := f.commit(func(tx *models.DB) error { return f.store(tx, t, b) }); err != nil {
			return err
		}
	}
	t.problem = err
	if err == nil {
		t.seen, t.ragged = info, t.Position < info.Size() || t.Skipping
	}
	return nil
}

func (f *follower) bytesLeft(t *transcript) int64 {
	left := int64(maxBytes)
	for _, other := range f.transcripts {
		if other != t {
			left -= other.Position
		}
	}
	return left
}
