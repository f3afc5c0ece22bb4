package analysis

import (
	"context"
	"fmt"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/record"
)

const (
	tableLimit = 128 << 20
	// Lines, turns and calls follow the recording at their own pace, and are given this long to catch up.
	catchUpPatience, catchUpCheck = 3 * time.Second, 25 * time.Millisecond
)

// Copy describes the frozen copy of a run.
type Copy struct {
	FrozenAt  time.Time            `json:"frozenAt"`
	RunActive bool                 `json:"runActive"` // the run had not ended by then
	Tables    []models.CopiedTable `json:"tables"`
	Caveats   []string             `json:"caveats"` // what it lacks
}

// freeze only reads from the database, and holds no lock that the recorder needs.
func (c *Console) freeze(ctx context.Context, run *models.Run) (*held, error) {
	frozen := &held{run: run, Copy: &Copy{FrozenAt: models.Now(), RunActive: run.Active(), Caveats: []string{}}}
	w, err := models.NewCopyWriter(c.folder(), tableLimit)
	if err == nil {
		frozen.file, frozen.Tables, err = w.Finish(c.fill(ctx, frozen, w))
	}
	if err != nil {
		return nil, models.Unavailable.Errorf("not_frozen", "The run could not be copied: %v.", err)
	}
	for _, table := range frozen.Tables {
		if table.Cut {
			frozen.warn(fmt.Sprintf("The table %s holds only its first %d rows: a table of the copy is limited to %d MB.", table.Name, table.Rows, tableLimit>>20))
		}
	}
	return frozen, nil
}

func (c *Copy) warn(caveat string) { c.Caveats = append(c.Caveats, caveat) }

// fill takes the end of the events last, so that every event that another table names is there.
func (c *Console) fill(ctx context.Context, frozen *held, w *models.CopyWriter) error {
	id := frozen.run.ID
	patient, cancel := context.WithTimeout(ctx, catchUpPatience)
	defer cancel()
	settled := frozen.RunActive || c.awaitSettled(patient, id)
	text, current := c.runner.Lines(patient, id)
	if !settled || !current {
		frozen.warn("The newest lines, turns or calls had not yet been read from the recording. Freeze anew in a moment.")
	}
	lines, err := text.Count()
	if err != nil {
		return err
	}
	if err := c.warnOfCalls(frozen); err != nil {
		return err
	}
	if err := c.runner.DB.CopyRows(ctx, id, w); err != nil {
		return err
	}
	events, last, err := c.runner.Events(id, 0)
	if err != nil {
		return err
	}
	for e, err := range events.Through(ctx, last) {
		if err != nil {
			return err
		}
		if fitted, err := w.AddEvent(e.ID, e.At, e.Type.String(), e.Type == record.Stderr, e.Data); err != nil {
			return err
		} else if !fitted {
			break
		}
	}
	return copyLines(ctx, text, lines, w)
}

func (c *Console) awaitSettled(ctx context.Context, id string) bool {
	for {
		if settled, err := c.runner.DB.Settled(id); settled || err != nil {
			return settled
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(catchUpCheck):
		}
	}
}

func copyLines(ctx context.Context, text *record.Text, last int64, w *models.CopyWriter) error {
	for next := int64(1); next <= last && ctx.Err() == nil; {
		block, err := text.BlockAt(next)
		if err != nil {
			return err
		}
		for line := range block.Lines() {
			if fitted, err := w.AddLine(line.Number, line.Event, line.At, line.Text); !fitted {
				return err
			}
		}
		next = block.Last() + 1
	}
	return ctx.Err()
}

// warnOfCalls keeps a sum over model_calls from passing for the whole.
func (c *Console) warnOfCalls(frozen *held) error {
	account, err := c.runner.DB.Account(frozen.run.ID)
	if models.NotFound.Is(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if reasons := strings.Fields(account.Unavailable + " " + strings.Join(account.Gaps, " ") + " " + account.LeftOut); len(reasons) > 0 {
		frozen.warn("Sums over model_calls may not be the run's totals. " + strings.Join(reasons, " "))
	}
	return nil
}
