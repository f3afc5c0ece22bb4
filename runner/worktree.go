package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/workspace"
)

// SetupCommand is the subcommand that stands in for a run's command until its worktree is ready.
// Its arguments are the data folder, the worktree, the set-up command, and then the program and its arguments.
const SetupCommand = "worktree-setup"

// WorktreeState is a run's worktree, and the work in it that its base branch lacks.
type WorktreeState struct {
	models.Worktree
	Uncommitted []string `json:"uncommitted"`
	Unmerged    int      `json:"unmerged"` // commits
	Gone        bool     `json:"gone"`     // its folder is no longer there
}

// addWorktree moves a planned run into a new worktree, at the same subfolder.
func (r *Runner) addWorktree(ctx context.Context, run *models.Run, place workspace.Place) (err error) {
	defer func() {
		if err != nil {
			err = models.Invalid.Errorf("bad_worktree", "No worktree could be made: %v.", err)
		}
	}()
	folder, preparation, err := r.Config.Dir.WorktreeSettings(place.Root, place.MainRoot)
	if err != nil {
		return err
	}
	cwd, err := filepath.EvalSymlinks(run.Cwd)
	if err != nil {
		return err
	}
	subfolder, err := filepath.Rel(place.Root, cwd)
	if err = errors.Join(err, os.MkdirAll(folder, 0o700)); err != nil {
		return err
	}
	dir := filepath.Join(folder, filepath.Base(place.MainRoot)+"-"+run.ID)
	made, err := workspace.AddWorktree(ctx, place.Root, dir, branchName(run), preparation.Copy)
	if err != nil {
		return err
	}
	run.Worktree = &models.Worktree{
		Repo: made.Repo, Dir: made.Dir, Branch: made.Branch, Base: made.Base,
		Setup: models.Optional(preparation.Setup), Ready: preparation.Setup == "",
	}
	run.Workspace, run.Branch, run.Cwd = made.Dir, models.Optional(made.Branch), filepath.Join(made.Dir, subfolder)
	// The subfolder may hold nothing that git tracks.
	if err := os.MkdirAll(run.Cwd, 0o777); err != nil {
		return errors.Join(err, made.Remove(ctx, true))
	}
	return nil
}

func branchName(run *models.Run) string {
	words := strings.FieldsFunc(strings.ToLower(run.Name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return "viewport/" + strings.TrimPrefix(strings.TrimSuffix(name[:min(len(name), 30)], "-")+"-"+run.ID, "-")
}

func checkoutOf(run *models.Run) workspace.Worktree {
	w := run.Worktree
	return workspace.Worktree{Repo: w.Repo, Dir: w.Dir, Branch: w.Branch, Base: w.Base}
}

// Worktree says how a run's worktree stands. It asks git each time.
func (r *Runner) Worktree(ctx context.Context, run *models.Run) (WorktreeState, error) {
	if run.Worktree == nil {
		return WorktreeState{}, models.NotFound.Errorf("not_found", "Run %s has no worktree.", run.ID)
	}
	status, err := workspace.WorktreeStatus{Gone: true}, error(nil)
	if !run.Worktree.Removed {
		status, err = checkoutOf(run).Status(ctx)
	}
	return WorktreeState{*run.Worktree, append([]string{}, status.Uncommitted...), status.Unmerged, status.Gone}, worktreeRefusal("read", err)
}

// CommitWorktree commits all that has changed in a run's worktree.
func (r *Runner) CommitWorktree(ctx context.Context, id, message string, by models.Device) error {
	if strings.TrimSpace(message) == "" {
		return models.Invalid.Errorf("bad_body", `A commit needs a "message".`)
	}
	return r.onWorktree(id, "commit", by, func(run *models.Run) error {
		return worktreeRefusal("committed", checkoutOf(run).Commit(ctx, message))
	})
}

// MergeWorktree merges a run's branch into the one that it started from, or changes nothing.
func (r *Runner) MergeWorktree(ctx context.Context, id string, by models.Device) error {
	return r.onWorktree(id, "merge", by, func(run *models.Run) error { return worktreeRefusal("merged", checkoutOf(run).Merge(ctx)) })
}

// RemoveWorktree deletes a run's worktree and branch. Only with force does it drop work that is not merged.
func (r *Runner) RemoveWorktree(ctx context.Context, id string, force bool, by models.Device) error {
	action := "remove"
	if force {
		action = "discard"
	}
	return r.onWorktree(id, action, by, func(run *models.Run) error { return r.removeWorktree(ctx, run, force) })
}

func (r *Runner) removeWorktree(ctx context.Context, run *models.Run, force bool) error {
	active, err := r.DB.ActiveRuns()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(active, func(other models.Run) bool { return strings.HasPrefix(other.Workspace+"/", run.Workspace+"/") }); i >= 0 {
		return models.Conflict.Errorf("active", "Run %s is still at work in the worktree. End it first.", active[i].ID)
	}
	if err := checkoutOf(run).Remove(ctx, force); err != nil {
		return worktreeRefusal("removed", err)
	}
	run.Worktree.Removed = true
	return r.DB.UpdateRun(run.ID, *run, "Worktree")
}

// dropWorktree removes the worktree of a run that is being deleted. Once its repository is gone, the folder is left alone.
func (r *Runner) dropWorktree(ctx context.Context, run *models.Run) error {
	if run.Worktree == nil || run.Worktree.Removed {
		return nil
	}
	if _, err := os.Stat(filepath.Join(run.Worktree.Repo, ".git")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return r.removeWorktree(ctx, run, false)
}

// onWorktree does something to a run's worktree, and records it as a decision.
func (r *Runner) onWorktree(id, action string, by models.Device, work func(*models.Run) error) error {
	run, err := r.DB.Run(id)
	if err != nil {
		return err
	}
	if run.Worktree == nil || run.Worktree.Removed {
		return models.NotFound.Errorf("not_found", "Run %s has no worktree.", id)
	}
	defer r.Feed.Publish(feed.Run, id)
	if err := work(run); err != nil {
		return err
	}
	return r.DB.AddDecision(&models.Decision{RunID: id, Action: action, Subject: "the worktree on " + run.Worktree.Branch, Device: by})
}

// worktreeRefusal shows git's own words, since the remedy is in the user's repository.
func worktreeRefusal(done string, err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*workspace.UnsavedWorkError](err); ok {
		remedy := "Commit and merge that work, or discard it"
		if done == "merged" {
			remedy = "Commit them first"
		}
		return models.Conflict.Errorf("unsaved_work", "Nothing was %s, because %v. %s.", done, err, remedy)
	}
	if _, ok := errors.AsType[*workspace.MergeError](err); ok {
		return models.Conflict.Errorf("conflict", "Nothing was merged, because %v. Your checkout is as it was. Settle those files, and merge again.", err)
	}
	return models.Conflict.Errorf("worktree_failed", "The worktree could not be %s: %v.", done, err)
}
