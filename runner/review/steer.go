package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/feed"
)

// SteerChanged is published, with a run's id, when one of its steers is added or gets a new receipt.
const SteerChanged feed.Kind = "steer"

const (
	maxSteerBytes   = 256 << 10
	maxQueuedSteers = 100
)

// SteerModes lists the modes that a run can honour, the default first.
func SteerModes(run *models.Run) []models.SteerMode {
	switch {
	case run.Agent == "":
		return []models.SteerMode{models.SteerSend, models.SteerInterrupt, models.SteerPaste, models.SteerRaw}
	case run.Outside():
		return []models.SteerMode{models.SteerSend, models.SteerAfterTurn}
	case run.PipedInput:
		return []models.SteerMode{models.SteerSend, models.SteerAfterTurn, models.SteerRaw}
	}
	return allSteerModes()
}

func allSteerModes() []models.SteerMode {
	return []models.SteerMode{models.SteerSend, models.SteerAfterTurn, models.SteerInterrupt, models.SteerPaste, models.SteerRaw}
}

func newSteer(runID, text string, mode models.SteerMode, by models.Device) models.Steer {
	if mode != models.SteerRaw {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	sum, now := sha256.Sum256([]byte(text)), models.Now()
	return models.Steer{
		RunID: runID, Text: text, Mode: mode, State: models.SteerQueued,
		Digest: hex.EncodeToString(sum[:]), Device: by, CreatedAt: now, ChangedAt: now,
	}
}

func checkSteer(steer models.Steer, run *models.Run) error {
	switch {
	case !slices.Contains(allSteerModes(), steer.Mode):
		return models.Invalid.Errorf("bad_mode", "The mode %.40q is not one of send, after-turn, interrupt, paste and raw.", steer.Mode)
	case steer.Text == "" || steer.Mode != models.SteerRaw && strings.TrimSpace(steer.Text) == "":
		return models.Invalid.Errorf("no_text", "There is no text to send.")
	case len(steer.Text) > maxSteerBytes:
		return models.TooLarge.Errorf("too_large", "A steer may hold at most %d kB. Put the text in a file, and name the file.", maxSteerBytes>>10)
	case run.Agent != "" && !slices.Contains(SteerModes(run), steer.Mode):
		return models.Conflict.Errorf("no_terminal", "This agent has no input box, which the mode %s needs. Use send or after-turn.", steer.Mode)
	}
	return nil
}

// Steer queues text for a run, and gives its first receipt. For a run that has ended it fails, but keeps the text.
func (r *Review) Steer(ctx context.Context, runID, text string, mode models.SteerMode, by models.Device) (*models.Steer, error) {
	run, err := r.db.Run(runID)
	if err != nil {
		return nil, err
	}
	steer := newSteer(run.ID, text, cmp.Or(mode, models.SteerSend), by)
	if err := checkSteer(steer, run); err != nil {
		return nil, err
	}
	receipt, err := r.queueSteer(ctx, steer)
	if !models.Conflict.Is(err) {
		return receipt, err
	}
	if err := r.strand(&steer, "The run had ended."); err != nil {
		return nil, err
	}
	return nil, models.Conflict.Errorf("not_active", "Run %s has ended, so this was not sent. Its page keeps the text to copy.", run.ID)
}

// Tell gives a run's agent a prompt on a person's behalf, as soon as it can take one.
// What cannot be sent is kept on the run's page, to copy or send by hand.
func (r *Review) Tell(ctx context.Context, runID, text string, by models.Device) error {
	run, err := r.db.Run(runID)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	if isSlashCommand(text) {
		text = "Note: " + text
	}
	steer := newSteer(run.ID, text, models.SteerSend, by)
	if run.Active() && run.Agent == "" {
		return r.strand(&steer, "This command is no known agent, and a shell would run the text. Send it if the command takes prompts.")
	}
	if err = checkSteer(steer, run); err == nil {
		// The decision that this tells of is made, so a caller that has gone must not lose it.
		_, err = r.queueSteer(context.WithoutCancel(ctx), steer)
	}
	if models.Conflict.Is(err) {
		return r.strand(&steer, "The run had ended.")
	}
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return r.strand(&steer, refusal.Message)
	}
	return err
}

func (r *Review) queueSteer(ctx context.Context, steer models.Steer) (receipt *models.Steer, err error) {
	run, err := r.db.Run(steer.RunID)
	if err != nil {
		return nil, err
	}
	r.Settle(ctx, run) // the tracker of a run that has just ended would still take the steer
	err = r.onTracker(ctx, steer.RunID, func(t *tracker) error {
		if len(t.steers.queue) >= maxQueuedSteers {
			return models.TooMany.Errorf("queue_full", "%d steers are waiting already. Cancel some, or let the agent take them.", len(t.steers.queue))
		}
		t.steers.queue = append(t.steers.queue, &steer)
		t.saveSteer(&steer)
		t.advanceSteers()
		t.unsaved.after = append(t.unsaved.after, func() { receipt = new(steer) })
		return nil
	})
	return receipt, err
}

// strand stores a steer that nothing will send.
func (r *Review) strand(steer *models.Steer, why string) error {
	steer.State, steer.Note, steer.Stranded = models.SteerCancelled, models.Optional(why), true
	defer r.feed.Publish(SteerChanged, steer.RunID)
	return r.db.SaveSteer(steer)
}

// CancelSteer withdraws a queued steer, or dismisses a stranded one. Its text stays in the history.
func (r *Review) CancelSteer(ctx context.Context, id int64, by models.Device) (*models.Steer, error) {
	steer, err := r.db.Steer(id)
	if err != nil {
		return nil, err
	}
	tooLate := models.Conflict.Errorf("not_queued", "Steer %d is no longer waiting, so it cannot be cancelled.", id)
	switch {
	case steer.Stranded:
		err = r.db.DismissSteer(id)
		r.feed.Publish(SteerChanged, steer.RunID)
	case steer.State != models.SteerQueued:
		err = tooLate
	default:
		err = r.onTracker(ctx, steer.RunID, func(t *tracker) error {
			at := slices.IndexFunc(t.steers.queue, func(queued *models.Steer) bool { return queued.ID == id })
			if at < 0 {
				return tooLate
			}
			t.setReceipt(t.steers.queue[at], receipt{state: models.SteerCancelled, note: "Cancelled from " + string(by) + "."})
			t.advanceSteers()
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return r.db.Steer(id)
}

// ResendSteer queues an earlier steer's text as a new one, which takes its place if it was stranded.
func (r *Review) ResendSteer(ctx context.Context, id int64, by models.Device) (*models.Steer, error) {
	earlier, err := r.db.Steer(id)
	if err != nil {
		return nil, err
	}
	if earlier.State == models.SteerQueued || earlier.Awaited {
		return nil, models.Conflict.Errorf("under_way", "Steer %d is still on its way.", id)
	}
	run, err := r.db.Run(earlier.RunID)
	if err != nil {
		return nil, err
	}
	steer := newSteer(run.ID, earlier.Text, earlier.Mode, by)
	if err := checkSteer(steer, run); err != nil {
		return nil, err
	}
	again, err := r.queueSteer(ctx, steer)
	if err != nil {
		return nil, err
	}
	defer r.feed.Publish(SteerChanged, run.ID)
	return again, r.db.DismissSteer(id)
}
