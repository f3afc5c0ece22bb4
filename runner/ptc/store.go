package ptc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner/usage"
	"viewport/runner/workspace"
)

// A run's id goes into addresses and folder names.
var usableID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`) })

// arrival is a trace file that is new or has changed.
type arrival struct {
	models.Trace
	started time.Time
}

// readTraces stores a project's new and changed traces, oldest first.
func (p *Projects) readTraces(ctx context.Context, project *Project) error {
	arrivals, failures := p.arrivals(project)
	if len(arrivals) == 0 {
		return failures
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return a.started.Compare(b.started) })
	root := workspace.Locate(ctx, filepath.Dir(project.Path)).Root
	for i := 0; i < len(arrivals) && ctx.Err() == nil; i++ {
		failures = errors.Join(failures, p.store(ctx, arrivals[i], root))
	}
	return failures
}

func (p *Projects) arrivals(project *Project) (arrivals []arrival, err error) {
	folder := string(project.Traces)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	stored, err := p.db.TracesIn(folder)
	if err != nil {
		return nil, err
	}
	known := map[string]models.Trace{}
	for _, trace := range stored {
		known[trace.Path] = trace
	}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".private.jsonl") || name[0] == '.' || !entry.Type().IsRegular() {
			continue
		}
		info, gone := entry.Info()
		path := filepath.Join(folder, name)
		old := known[path]
		if gone != nil || old.Size == info.Size() && old.Modified == info.ModTime().UnixNano() && !p.orphaned(old, project) {
			continue
		}
		a := arrival{started: info.ModTime().UTC()}
		a.Trace = models.Trace{Path: path, Project: project.Path, RunID: old.RunID, Size: info.Size(), Modified: info.ModTime().UnixNano()}
		if head := readTrace(path, 1); len(head.events) > 0 {
			a.started = head.events[0].at
		}
		arrivals = append(arrivals, a)
	}
	return arrivals, nil
}

// orphaned reports whether a trace was read for another project file, which is no longer followed.
func (p *Projects) orphaned(trace models.Trace, project *Project) bool {
	if trace.Project == project.Path {
		return false
	}
	paths, err := p.paths()
	return err == nil && !slices.Contains(paths, trace.Project)
}

func (p *Projects) store(ctx context.Context, a arrival, root string) error {
	t := readTrace(a.Path, maxEvents)
	id, remark, err := p.idFor(a.Path, t.runID)
	if err != nil {
		return err
	}
	if a.RunID != nil && *a.RunID != id {
		if err := p.release(ctx, *a.RunID); err != nil && !models.NotFound.Is(err) {
			return err
		}
	}
	a.RunID, a.Facts = &id, t.facts()
	run := &models.Run{
		ID: id, Name: id, Agent: "ptc", Runner: models.RunnerPtc, Cwd: filepath.Dir(a.Project), Workspace: root,
		StartedAt: a.started, EndedAt: &a.started,
	}
	if len(t.events) > 0 && t.events[len(t.events)-1].at.After(a.started) {
		run.EndedAt = &t.events[len(t.events)-1].at
	}
	switch run.Problem = models.Optional(strings.TrimSpace(t.problem + " " + remark)); {
	case t.problem != "":
		run.Status = models.Lost
	case a.Facts.Outcome == "ok":
		run.Status, run.ExitCode = models.Exited, new(0)
	default:
		run.Status = models.Failed
		run.Problem = models.Optional(strings.TrimSpace(fmt.Sprintf("The workflow failed: %s. %s", cmp.Or(a.Facts.Reason, "no reason was recorded"), remark)))
	}
	calls := reconcile(t, a.Facts.Turns)
	defer p.runner.Feed.Publish(usage.Changed, id)
	return p.runner.Import(run, t.recording(), func(tx *models.DB) error {
		return errors.Join(tx.SaveTrace(&a.Trace), calls.save(tx, id, a.Facts.Components, remark))
	})
}

// release parts a run from its file, which now holds another run. It goes only if it never had an event.
func (p *Projects) release(ctx context.Context, id string) error {
	run, err := p.db.Run(id)
	if err != nil {
		return err
	}
	if run.LastEvent == 0 {
		return p.runner.Delete(ctx, id)
	}
	trace, err := p.db.Trace(id)
	if err != nil {
		return err
	}
	trace.Path += " (while it held " + id + ")"
	return p.db.Tx(func(tx *models.DB) error { return tx.SaveTrace(trace) })
}

// idFor gives a trace its own run id if that is usable and free, and else one that follows from its path.
func (p *Projects) idFor(path, claimed string) (id, remark string, err error) {
	id = cmp.Or(claimed, strings.TrimSuffix(filepath.Base(path), ".jsonl"))
	spare := fmt.Sprintf("ptc-%.6x", sha256.Sum256([]byte(path)))
	if !usableID().MatchString(id) {
		return spare, "", nil
	}
	if _, err := p.db.Run(id); models.NotFound.Is(err) {
		return id, "", nil
	}
	holder, err := p.db.Trace(id)
	if models.NotFound.Is(err) {
		return spare, "", nil
	}
	if err != nil {
		return "", "", err
	}
	if _, err := os.Stat(holder.Path); holder.Path == path || errors.Is(err, fs.ErrNotExist) {
		return id, "", nil
	}
	return spare, fmt.Sprintf("The run id %s is also that of %s, so the calls of this copy are not counted.", id, holder.Path), nil
}

func (l *ledger) save(tx *models.DB, runID string, components []models.Component, copied string) error {
	if err := tx.ClearCalls(runID); err != nil {
		return err
	}
	for _, use := range l.uses {
		use.RunID = runID
		if err := tx.SaveToolUse(use); err != nil {
			return err
		}
	}
	for i := range l.calls {
		l.calls[i].RunID = runID
	}
	account := &models.Account{RunID: runID, Done: true, AllOrNoCost: true, Unavailable: cmp.Or(l.unavailable, copied)}
	for _, component := range components {
		detail := "workflow prelude"
		if component.Mission != "" {
			detail = "prelude of mission " + string(component.Mission)
		}
		account.Instructions = append(account.Instructions, models.Instruction{Name: component.ID, Detail: detail})
	}
	return errors.Join(tx.SaveModelCalls(l.calls), tx.SaveAccount(account))
}
