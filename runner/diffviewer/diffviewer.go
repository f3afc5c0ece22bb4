// Package diffviewer speaks DiffViewer's protocol: edits and turns that other hooks report, by HTTP or in
// sidecar files, become ordinary turns, and all turns can be followed in DiffViewer's form.
//
// What is reported is never trusted: it is shown as text, and no file outside its workspace is read or written for it.
// A session that Viewport tracks itself is passed over, so nothing is shown twice.
package diffviewer

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/review"
)

const (
	maxPathBytes, maxSessionBytes = 4096, 1024
	maxTurnEdits, maxTurnBytes    = 5000, 64 << 20
	// hookLag is how long after its run's end a session's last hook may still report.
	hookLag = 10 * time.Second
)

// Protocol is the server's side of it.
type Protocol struct {
	db     *models.DB
	runner *runner.Runner
	review *review.Review

	adding   sync.Mutex // one edit or turn at a time
	sidecars *sidecars
}

// New starts reading the sidecars of known workspaces. The caller must Close it.
func New(runs *runner.Runner, turns *review.Review) *Protocol {
	p := &Protocol{db: runs.DB, runner: runs, review: turns}
	p.sidecars = newSidecars(p)
	p.sidecars.start()
	return p
}

// Close stops reading sidecars.
func (p *Protocol) Close() { p.sidecars.close() }

func checkSession(id string) error {
	if strings.TrimSpace(id) == "" || len(id) > maxSessionBytes {
		return models.Invalid.Errorf("bad_session", "A sessionId of 1 to %d bytes is needed.", maxSessionBytes)
	}
	return nil
}

func checkPath(path string) error {
	if path == "" || len(path) > maxPathBytes || strings.ContainsFunc(path, unicode.IsControl) {
		return models.Invalid.Errorf("bad_path", "A path must have 1 to %d bytes, and no control characters.", maxPathBytes)
	}
	return nil
}

func isEdit(edit models.ReportedEdit) bool {
	return slices.Contains([]string{"write", "edit", "multiedit"}, strings.ToLower(edit.Tool))
}

func errTurnTooLarge() error {
	return models.TooLarge.Errorf("too_large", "A turn may hold at most %d edits and %d MB.", maxTurnEdits, maxTurnBytes>>20)
}

// Event keeps an edit for the end of its turn. The use of any other tool is dropped.
func (p *Protocol) Event(edit models.ReportedEdit) error {
	if err := checkSession(edit.SessionID); err != nil || !isEdit(edit) {
		return err
	}
	if err := checkPath(edit.Path); err != nil {
		return err
	}
	p.adding.Lock()
	defer p.adding.Unlock()
	edit.At = models.Now()
	runs, err := p.db.SessionRuns(edit.SessionID)
	if err != nil || tracked(runs, edit.At) {
		return err
	}
	load, err := p.db.ReportedLoad(edit.SessionID)
	if err != nil {
		return err
	}
	if load.Edits >= maxTurnEdits || load.Bytes+len(edit.OldContent)+len(edit.NewContent) > maxTurnBytes {
		return errTurnTooLarge()
	}
	return p.db.AddReportedEdit(&edit)
}

// EndTurn makes a turn of a session's edits, if there are any.
func (p *Protocol) EndTurn(ctx context.Context, sessionID string) error {
	if err := checkSession(sessionID); err != nil {
		return err
	}
	p.adding.Lock()
	defer p.adding.Unlock()
	edits, err := p.db.ReportedEdits(sessionID)
	if err != nil || len(edits) == 0 {
		return err
	}
	turn := review.Reported{SessionID: sessionID, StartedAt: edits[0].At, CompletedAt: models.Now(), Edits: edits}
	return p.addLocked(ctx, "", turn, func(tx *models.DB) error { return tx.DropReportedEdits(sessionID) })
}

// tracked reports whether one of a session's runs had the agent's own hooks at that time.
func tracked(runs []models.Run, at time.Time) bool {
	return slices.ContainsFunc(runs, func(run models.Run) bool {
		return !run.Reported() && at.After(run.StartedAt) && (run.Active() || at.Before(run.EndedAt.Add(hookLag)))
	})
}

// addLocked stores a turn of the workspace at root, or of the one that its paths suggest. Taken is committed with it.
func (p *Protocol) addLocked(ctx context.Context, root string, turn review.Reported, taken func(tx *models.DB) error) error {
	runs, err := p.db.SessionRuns(turn.SessionID)
	if err != nil {
		return err
	}
	if len(turn.Edits) == 0 || tracked(runs, turn.CompletedAt) {
		return taken(p.db)
	}
	runs = slices.DeleteFunc(runs, func(run models.Run) bool { return !run.Reported() })
	if root == "" {
		root = p.workspaceOf(ctx, turn.Edits, runs)
	}
	run := runner.OutsideRun(ctx, "diffviewer", root)
	run.Name, run.Workspace = "DiffViewer "+shortID(turn.SessionID), root
	if at := slices.IndexFunc(runs, func(run models.Run) bool { return run.Workspace == root }); at >= 0 {
		run = &runs[at]
	}
	return p.review.AddReported(ctx, run, turn, taken)
}

func shortID(id string) string {
	const shown = 12
	printable := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '_'
	}, id))
	return string(printable[:min(len(printable), shown)])
}

// Steer sends text to a session, which may also be named by its run's id. What cannot be sent is kept on the run's page.
func (p *Protocol) Steer(ctx context.Context, sessionID, text string, by models.Device) (*models.Steer, error) {
	if err := checkSession(sessionID); err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, models.Invalid.Errorf("no_text", "There is no text to send.")
	}
	run, err := p.runOf(sessionID)
	if err != nil {
		return nil, err
	}
	if !run.Active() {
		return p.review.SteerEnded(ctx, run, text, by)
	}
	return p.review.Steer(ctx, run.ID, text, models.SteerSend, by)
}

func (p *Protocol) runOf(sessionID string) (*models.Run, error) {
	runs, err := p.db.SessionRuns(sessionID)
	if err != nil {
		return nil, err
	}
	if len(runs) > 0 {
		return &runs[0], nil
	}
	run, err := p.db.Run(sessionID)
	if models.NotFound.Is(err) {
		err = models.NotFound.Errorf("not_found", "No turn has been reported for the session %q, so there is no agent to steer.", shortID(sessionID))
	}
	return run, err
}
