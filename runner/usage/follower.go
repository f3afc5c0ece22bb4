package usage

import (
	"errors"
	"path/filepath"
	"slices"

	"viewport/models"
	"viewport/runner/agent"
)

const maxInstructions = 200

// follower reads one run's sources, on one goroutine.
type follower struct {
	*Usage
	runID      string
	woken      chan struct{}
	stopped    chan struct{}
	run        *models.Run
	progressed bool // something was committed since the last pause
	state
}

// state is what a follower loads again from the database after a failure.
type state struct {
	adapter     agent.Adapter
	transcriber agent.Transcriber // nil for an agent that reports in its hooks, or not at all
	account     *models.Account   // nil until a hook has reported
	transcripts []*transcript
	met         map[string]bool // the names of the transcripts, and of those that were refused
	turns       []turnStart
	closedTurn  int // the last turn whose running calls have been given up
}

// step reads all that is new. The run is loaded first: if it has ended, its reports and transcripts are whole.
func (f *follower) step() (err error) {
	if f.run, err = f.db.Run(f.runID); err != nil {
		return err
	}
	if err := f.load(); err != nil || f.account == nil || f.account.Done {
		return err
	}
	tracking, err := f.db.Tracking(f.runID)
	if err != nil && !models.NotFound.Is(err) {
		return err
	}
	for _, part := range []func() error{f.readTurns, f.readReports, f.readTranscripts, f.closeTurns} {
		if err := part(); err != nil {
			return err
		}
	}
	return f.conclude(!f.run.Active() && (tracking == nil || tracking.Done))
}

func (f *follower) load() error {
	adapter, known := agent.ByID(string(f.run.Agent))
	if f.account != nil || !known || !f.run.HooksSeen {
		return nil
	}
	account, err := f.db.Account(f.runID)
	if models.NotFound.Is(err) {
		account, err = &models.Account{RunID: f.runID}, nil
		if accountant, ok := adapter.(agent.Accountant); ok {
			account.LeftOut = accountant.LeftOut()
		}
	}
	stored, listErr := f.db.Transcripts(f.runID)
	if err := errors.Join(err, listErr); err != nil {
		return err
	}
	f.adapter, f.account, f.met = adapter, account, map[string]bool{}
	f.transcriber, _ = adapter.(agent.Transcriber)
	for _, row := range stored {
		f.transcripts = append(f.transcripts, &transcript{Transcript: row})
		f.met[filepath.Base(row.Path)] = true
	}
	return nil
}

// commit stores what work writes together with the account, and tells listeners.
func (f *follower) commit(work func(tx *models.DB) error) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	err := f.db.Tx(func(tx *models.DB) error {
		if err := work(tx); err != nil {
			return err
		}
		return tx.SaveAccount(f.account)
	})
	if err == nil {
		f.progressed = true
		f.feed.Publish(Changed, f.runID)
	}
	return err
}

// conclude brings the account's gaps up to date.
func (f *follower) conclude(done bool) error {
	gaps, err := f.gaps()
	if err != nil || !done && slices.Equal(gaps, f.account.Gaps) {
		return err
	}
	f.account.Gaps, f.account.Done = gaps, done
	return f.commit(func(tx *models.DB) (err error) {
		if done {
			f.account.Progress.Notes = nil
			err = tx.GiveUpToolUses(f.runID, nil, models.Now())
		}
		return err
	})
}

func (f *follower) noteIncident(incident string) {
	if known := &f.account.Progress.Incidents; incident != "" && !slices.Contains(*known, incident) {
		*known = append(*known, incident)
	}
}

func (f *follower) noteSubagent(id string) {
	if known := &f.account.Progress.Subagents; id != "" && f.transcriber != nil && len(id) <= maxName && len(*known) < maxTranscripts && !slices.Contains(*known, id) {
		*known = append(*known, id)
	}
}

func (f *follower) noteInstructions(files ...agent.Instruction) {
	for _, file := range files {
		known := f.account.Instructions
		isKnown := slices.ContainsFunc(known, func(other models.Instruction) bool { return other.Name == file.Name })
		if file.Name != "" && len(file.Name)+len(file.Detail) <= maxPath && !isKnown && len(known) < maxInstructions {
			f.account.Instructions = append(known, models.Instruction(file))
		}
	}
}
