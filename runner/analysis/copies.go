package analysis

import (
	"context"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"viewport/models"
	"viewport/runner/feed"
)

const maxCopies = 8

// held is a copy with an open file. A run is known by its sequence number, since a deleted trace's id can come back.
type held struct {
	*Copy
	run  *models.Run
	file *os.File
}

// open gives a run's copy, freezing one unless there is one from after a time. The caller closes its file.
func (c *Console) open(ctx context.Context, run *models.Run, after time.Time) (*held, error) {
	if frozen, err := c.borrow(run, after); frozen != nil || err != nil {
		return frozen, err
	}
	if err := c.freezing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.freezing.Release(1)
	if frozen, err := c.borrow(run, after); frozen != nil || err != nil {
		return frozen, err
	}
	frozen, err := c.freeze(ctx, run)
	if err != nil {
		return nil, err
	}
	borrowed, err := frozen.duplicate()
	c.keep(frozen)
	c.dropIfDeleted(run) // watch had nothing to drop while the copy was being made
	return borrowed, err
}

// borrow gives the copy with a descriptor of its own, so that it outlasts being dropped. It gives nil if there is none.
func (c *Console) borrow(run *models.Run, after time.Time) (*held, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.copies, of(run))
	if i < 0 || !c.copies[i].FrozenAt.After(after) {
		return nil, nil
	}
	frozen := c.copies[i]
	c.copies = append(slices.Delete(c.copies, i, i+1), frozen)
	return frozen.duplicate()
}

func (h *held) duplicate() (*held, error) {
	descriptor, err := unix.FcntlInt(h.file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return &held{h.Copy, h.run, os.NewFile(uintptr(descriptor), "copy")}, nil
}

func of(run *models.Run) func(*held) bool {
	return func(h *held) bool { return h.run.Seq == run.Seq }
}

func (c *Console) described(run *models.Run) *Copy {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.copies, of(run)); i >= 0 {
		return c.copies[i].Copy
	}
	return nil
}

func (c *Console) keep(frozen *held) {
	c.drop(of(frozen.run))
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.copies) == maxCopies {
		c.copies[0].file.Close()
		c.copies = slices.Delete(c.copies, 0, 1)
	}
	c.copies = append(c.copies, frozen)
}

func (c *Console) drop(unwanted func(*held) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.copies = slices.DeleteFunc(c.copies, func(h *held) bool {
		if !unwanted(h) {
			return false
		}
		h.file.Close()
		return true
	})
}

func (c *Console) dropIfDeleted(run *models.Run) {
	if current, err := c.runner.DB.Run(run.ID); models.NotFound.Is(err) || err == nil && current.Seq != run.Seq {
		c.drop(of(run))
	}
}

// watch drops the copies of runs as they are deleted.
func (c *Console) watch(ctx context.Context, changes *feed.Listener) {
	defer changes.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes.C:
		}
		changed := changes.Take()
		c.mu.Lock()
		copies := slices.Clone(c.copies)
		c.mu.Unlock()
		for _, h := range copies {
			if slices.Contains(changed, feed.Topic{Kind: feed.Run, ID: h.run.ID}) {
				c.dropIfDeleted(h.run)
			}
		}
	}
}
