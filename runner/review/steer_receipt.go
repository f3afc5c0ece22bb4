package review

import (
	"errors"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

const (
	// confirmWithin is how long an agent that is free to report a prompt gets to do so.
	confirmWithin = 10 * time.Second
	// lateSteers is how many settled steers a late prompt report can still confirm.
	lateSteers = 10
)

// steerState is a run's steers that may yet change.
type steerState struct {
	queue   []*models.Steer
	awaited *models.Steer   // the one that is being typed, or whose confirmation is due
	late    []*models.Steer // typed and settled with no confirmation, oldest first
	typing  *typing
	inbox   *agent.Inbox
	// heldAt is the last moment at which the agent could not be expected to confirm awaited.
	heldAt time.Time
	toolAt time.Time // when a tool last began or ended
}

// receipt is what is known of a steer.
type receipt struct {
	state             models.SteerState
	note              string
	awaited, stranded bool
}

func unconfirmed(why string) receipt {
	return receipt{state: models.SteerUnconfirmed, note: why, stranded: true}
}

func notSent(why string) receipt {
	return receipt{state: models.SteerCancelled, note: why, stranded: true}
}

// loadSteers never queues a typed steer again: one that a crash cut short is confirmed by a stored report, or not at all.
func (t *tracker) loadSteers() error {
	steers, err := t.db.OutstandingSteers(t.runID, -1)
	for i := range steers {
		t.steers.file(&steers[i])
	}
	if steer := t.steers.awaited; steer != nil && !steer.ByHook && !t.expectsReport(steer) {
		t.setReceipt(steer, unconfirmed("Viewport stopped while this was typed."))
	}
	if len(steers) > 0 {
		t.watch.again()
	}
	return errors.Join(err, t.loadInbox())
}

// file puts a steer in the one place where its receipt says that it belongs.
func (s *steerState) file(steer *models.Steer) {
	same := func(other *models.Steer) bool { return other == steer }
	s.queue, s.late = slices.DeleteFunc(s.queue, same), slices.DeleteFunc(s.late, same)
	if s.awaited == steer {
		s.awaited = nil
	}
	switch {
	case steer.State == models.SteerQueued:
		at := slices.IndexFunc(s.queue, func(other *models.Steer) bool { return other.ID > steer.ID || other.ID == 0 })
		if at < 0 {
			at = len(s.queue)
		}
		s.queue = slices.Insert(s.queue, at, steer)
	case steer.Awaited:
		s.awaited, s.heldAt = steer, time.Now()
	case steer.State == models.SteerTyped || steer.State == models.SteerUnconfirmed:
		s.late = append(s.late[max(0, len(s.late)-lateSteers+1):], steer)
	}
}

func (t *tracker) setReceipt(steer *models.Steer, to receipt) {
	if steer.State != to.state {
		steer.ChangedAt = models.Now()
	}
	steer.State, steer.Note, steer.Awaited, steer.Stranded = to.state, models.Optional(to.note), to.awaited, to.stranded
	t.steers.file(steer)
	t.saveSteer(steer)
}

func (t *tracker) saveSteer(steer *models.Steer) {
	t.unsaved.writes = append(t.unsaved.writes, func(tx *models.DB) error { return tx.SaveSteer(steer) })
	t.unsaved.after = append(t.unsaved.after, t.flagSteers, func() { t.feed.Publish(SteerChanged, t.runID) })
}

// steerOnReport confirms the steer that a report repeats, and gives any text for its hook to carry.
func (t *tracker) steerOnReport(r report) agent.Answer {
	if t.noteInbox(r); t.steers.inbox != nil && len(t.steers.queue) > 0 {
		t.watch.again()
	}
	if r.Kind == agent.ToolCall || r.Kind == agent.ToolResult {
		t.steers.toolAt = time.Now()
	}
	if r.SubagentID != "" || r.Kind == agent.Prompt && t.confirmSteer(r.Prompt) || !t.run.PipedInput {
		return agent.Answer{}
	}
	return t.steerByHook(r)
}

func (t *tracker) confirmSteer(prompt string) bool {
	for _, steer := range slices.Backward(append(slices.Clone(t.steers.late), t.steers.awaited)) {
		if steer != nil && agent.SamePrompt(steer.Text, prompt) {
			t.setReceipt(steer, receipt{state: models.SteerDelivered})
			return true
		}
	}
	return false
}

// expireSteer gives up on a confirmation. An agent at work may keep a prompt until its turn ends, so that time does not count.
func (t *tracker) expireSteer(seen agent.Observation) {
	switch {
	case t.steers.awaited == nil:
	case t.steers.typing != nil || t.run.Status == models.Paused || seen.State == agent.Working || seen.State == agent.Blocked:
		t.steers.heldAt = time.Now()
	case time.Since(t.steers.heldAt) < confirmWithin:
	case seen.Draft:
		t.setReceipt(t.steers.awaited, unconfirmed("The agent has not reported this prompt. It may still be in the agent's input box."))
	default:
		t.setReceipt(t.steers.awaited, unconfirmed("The agent has not reported this prompt. Check the terminal before you send it again."))
	}
}

// finishSteers settles what the run's end has overtaken.
func (t *tracker) finishSteers() {
	if job := t.steers.typing; job != nil {
		select {
		case err := <-job.done: // the steer may be what ended the run
			t.finishTyping(err)
		case <-time.After(echoTime):
		}
	}
	if steer := t.steers.awaited; steer != nil {
		t.setReceipt(steer, unconfirmed("The run ended with no sign that it took this."))
	}
	for _, steer := range slices.Clone(t.steers.queue) {
		t.setReceipt(steer, notSent("The run ended first."))
	}
}
