package review

import (
	"slices"

	"viewport/models"
)

// The inbox takes no further card once it has this many approvals, or this many turns or files.
const inboxApprovals, inboxTurns, inboxFiles = 30, 40, 200

// Inbox is what waits for the user, over all runs.
type Inbox struct {
	Count     int               `json:"count"` // as in a tab's title
	Working   int               `json:"working"`
	Approvals []models.Approval `json:"approvals"`
	Asking    []string          `json:"asking"` // runs that wait in their terminal, for something that has no approval
	Reviews   []*Batch          `json:"reviews"`
	More      bool              `json:"more"` // some were left out, and come as these are decided

	Runs map[string]*models.Run `json:"-"`
}

// Inbox gathers what waits. A run that is deleted meanwhile is left out.
func (r *Review) Inbox() (*Inbox, error) {
	inbox := &Inbox{Asking: []string{}, Reviews: []*Batch{}, Runs: map[string]*models.Run{}}
	err := r.addAsks(inbox)
	if err == nil {
		err = r.addReviews(inbox)
	}
	if err == nil {
		inbox.Count, err = r.db.CountWaiting()
	}
	return inbox, err
}

func (r *Review) addAsks(inbox *Inbox) error {
	active, err := r.db.ActiveRuns()
	if err != nil {
		return err
	}
	approvals, err := r.db.PendingApprovals("", 0, inboxApprovals+1)
	if len(approvals) > inboxApprovals {
		approvals, inbox.More = approvals[:inboxApprovals], true
	}
	for i, run := range active {
		inbox.Runs[run.ID] = &active[i]
		hasCard := slices.ContainsFunc(approvals, func(a models.Approval) bool { return a.RunID == run.ID })
		if run.Activity == models.Waiting && !hasCard && !inbox.More {
			inbox.Asking = append(inbox.Asking, run.ID)
		}
		if run.Activity == models.Working && run.Status != models.Paused {
			inbox.Working++
		}
	}
	inbox.Approvals = slices.DeleteFunc(approvals, func(a models.Approval) bool { return inbox.Runs[a.RunID] == nil })
	return err
}

func (r *Review) addReviews(inbox *Inbox) error {
	ids, err := r.db.UnreviewedRuns()
	turns, files := 0, 0
	for _, id := range ids {
		if turns >= inboxTurns || files >= inboxFiles {
			inbox.More = true
			break
		}
		run, err := r.db.Run(id)
		if models.NotFound.Is(err) {
			continue
		} else if err != nil {
			return err
		}
		batch, err := r.Unreviewed(id)
		if err != nil {
			return err
		}
		for _, turn := range batch.Turns {
			turns, files = turns+1, files+turn.FileCount
		}
		if len(batch.Turns) > 0 {
			inbox.Runs[id], inbox.Reviews = run, append(inbox.Reviews, batch)
		}
	}
	return err
}
