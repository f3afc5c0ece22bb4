package diffviewer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"viewport/models"
	"viewport/runner/review"
)

const maxTaskBytes = 200

var (
	sidecarName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^turn-\d+\.json$`) })
	notInSession = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9._-]`) })
)

// sidecar is a turn as a file holds it. Times are in Unix milliseconds.
type sidecar struct {
	Version                int
	SessionID, Task        string
	StartedAt, CompletedAt float64
	Events                 []models.ReportedEdit
}

// readFile reads a regular file of at most limit bytes. It follows no link to it, and waits on no pipe.
func readFile(folder *os.Root, name string, limit int) ([]byte, error) {
	if info, err := folder.Lstat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	} else if info.Size() > int64(limit) {
		return nil, fmt.Errorf("it is larger than %d MB", limit>>20)
	}
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

// parseSidecar reads a sidecar that lies in the folder of that name.
func parseSidecar(data []byte, folder string) (turn review.Reported, err error) {
	var s sidecar
	if err := json.Unmarshal(data, &s); err != nil {
		return turn, err
	}
	const maxFolderName = 128
	safe := notInSession().ReplaceAllString(s.SessionID, "_")
	switch {
	case s.Version != 1:
		return turn, fmt.Errorf("its version is %d, and only 1 is known", s.Version)
	case checkSession(s.SessionID) != nil || safe[:min(len(safe), maxFolderName)] != folder:
		return turn, errors.New("its sessionId is not the name of its folder")
	case s.Events == nil:
		return turn, errors.New("it has no list of events")
	case len(s.Events) > maxTurnEdits:
		return turn, errTurnTooLarge()
	case len(s.Task) > maxTaskBytes:
		return turn, fmt.Errorf("its task has more than %d bytes", maxTaskBytes)
	}
	turn = review.Reported{SessionID: s.SessionID, Task: models.Optional(s.Task), CompletedAt: timeOf(s.CompletedAt, models.Now())}
	turn.StartedAt = timeOf(s.StartedAt, turn.CompletedAt)
	turn.Edits = slices.DeleteFunc(s.Events, func(edit models.ReportedEdit) bool { return !isEdit(edit) })
	for i, edit := range turn.Edits {
		if err := checkPath(edit.Path); err != nil {
			return turn, err
		}
		turn.Edits[i].At = turn.CompletedAt
	}
	return turn, nil
}

// timeOf gives latest for a time that is missing or after it.
func timeOf(millis float64, latest time.Time) time.Time {
	if millis <= 0 || millis > float64(latest.UnixMilli()) {
		return latest
	}
	return time.UnixMilli(int64(millis)).UTC()
}

// takeSidecar makes a turn of a sidecar and removes the file. Its digest is committed with the turn,
// so one that a crash has left behind, or that cannot be removed, is not read again.
func (p *Protocol) takeSidecar(ctx context.Context, root *os.Root, name string) error {
	data, err := readFile(root, name, maxTurnBytes)
	if err != nil {
		return err
	}
	turn, err := parseSidecar(data, path.Base(path.Dir(name)))
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %x", root.Name(), name, sha256.Sum256(data))))
	p.adding.Lock()
	defer p.adding.Unlock()
	read, err := p.db.SidecarRead(digest)
	if err == nil && !read {
		err = p.addLocked(ctx, root.Name(), turn, func(tx *models.DB) error { return tx.MarkSidecarRead(digest) })
	}
	if err != nil {
		return err
	}
	return root.Remove(name)
}
