package review

import (
	"errors"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
)

// A command is not held back for a snapshot that is known to take longer than this.
const slowSnapshot = time.Second

// typing is a steer whose keys are being sent.
type typing struct {
	steer *models.Steer
	done  chan error
}

// startTyping commits a steer as typed before its first key is sent, so that no crash can have it typed twice.
// With an inbox, it goes there instead.
func (t *tracker) startTyping(steer *models.Steer, inbox *agent.Inbox) {
	if earlier := t.steers.awaited; earlier != nil && submits(steer) {
		t.setReceipt(earlier, unconfirmed("The agent was interrupted before it reported this prompt."))
	}
	if submits(steer) && t.turn != nil && t.turn.Origin == models.FromCut {
		t.cutForSteer(steer.Text)
	}
	job := &typing{steer, make(chan error, 1)}
	t.steers.typing = job
	t.setReceipt(steer, receipt{state: models.SteerTyped, awaited: t.steers.awaited == nil})
	t.unsaved.after = append(t.unsaved.after, func() {
		typed := *steer
		t.background.Go(func() {
			job.done <- runner.Recover(func() error {
				if inbox != nil {
					return t.postSteer(inbox, typed)
				}
				return t.typeSteer(typed)
			})
			// If the tracker has stopped, the receipt that was committed stands.
			_ = t.onTracker(t.ctx, t.runID, func(t *tracker) error {
				if t.steers.typing == job {
					t.finishTyping(<-job.done)
				}
				if t.watch.again(); t.adapter == nil {
					t.advanceSteers() // an agent first gets a moment to show what the last one did
				}
				return nil
			})
		})
	})
}

func submits(steer *models.Steer) bool {
	return steer.Mode != models.SteerRaw && steer.Mode != models.SteerPaste
}

// expectsReport reports whether a prompt hook should follow a steer.
func (t *tracker) expectsReport(steer *models.Steer) bool {
	return !t.mayLackHooks() && submits(steer) && !isSlashCommand(steer.Text)
}

func (t *tracker) finishTyping(err error) {
	steer := t.steers.typing.steer
	t.steers.typing, t.steers.heldAt = nil, time.Now()
	mishap, known := errors.AsType[*typingMishap](err)
	switch {
	case steer.State == models.SteerDelivered || err == nil && t.expectsReport(steer):
	case known:
		t.setReceipt(steer, mishap.receipt)
	case t.adapter == nil && (models.TooMany.Is(err) || models.Conflict.Is(err)):
		t.setReceipt(steer, notSent(err.Error()))
	case err != nil:
		t.setReceipt(steer, unconfirmed("Typing was cut short. "+err.Error()))
	case !submits(steer):
		t.setReceipt(steer, receipt{state: models.SteerTyped, note: "No Enter was added."})
	case t.mayLackHooks():
		t.setReceipt(steer, receipt{state: models.SteerTyped, note: "This command has no hook that could confirm it."})
	default:
		t.setReceipt(steer, receipt{state: models.SteerTyped, note: "Agents do not report most slash commands. The terminal shows what it did."})
	}
}

// cutForSteer makes a steer the prompt of a turn without hooks. A turn that changed nothing is used again.
func (t *tracker) cutForSteer(prompt string) {
	if t.refresh.took > slowSnapshot {
		t.caveat(t.turn, "Snapshots of this folder were too slow to end the turn at each steer.")
		return
	}
	if t.update(t.turn); t.turn.FileCount+t.turn.OmittedCount > 0 {
		now := t.now()
		t.closeAtLastSnapshot(models.TurnClosed, now)
		t.openAtLastSnapshot(models.FromCut, now)
	}
	t.turn.Prompt = prompt
}
