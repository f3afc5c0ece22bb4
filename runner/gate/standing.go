package gate

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner/commandr"
)

const (
	// A cover that could not be worked out is tried again after this long.
	retryAfter = 30 * time.Second
	lookGap    = 5 * time.Second
)

// The states of a turn that has no grant.
const (
	Ready   models.GrantState = "ready"   // approving it would write a token, if nothing changes first
	Blocked models.GrantState = "blocked" // approving it would not
)

// Standing is what a turn means for its task's token.
type Standing struct {
	Task   string            `json:"task"`
	State  models.GrantState `json:"state"`
	Reason models.Optional   `json:"reason"`
	Token  string            `json:"token"`      // its path from the main checkout, if the task can have one
	Open   bool              `json:"otherToken"` // a token that this turn did not earn holds the gate open
	// Uncommitted counts the files that a commit would take. Beyond is those that are not as the turn's own diff shows them.
	Uncommitted int               `json:"uncommitted"`
	Beyond      []models.TurnFile `json:"beyond"`
}

// cover is all that approving a turn would let a commit take.
type cover struct {
	version string
	bus     commandr.Bus
	files   int
	beyond  []models.TurnFile
	err     error
	madeAt  time.Time

	mu     sync.Mutex
	seenAt time.Time
}

func (g *Gate) coverOf(turn *models.Turn) *cover {
	version := fmt.Sprint(turn.ID, turn.Digest)
	own := map[string]models.TurnFile{}
	for _, file := range turn.Files {
		if file.Undone {
			version += file.Key
		} else {
			own[file.Path] = file
		}
	}
	if known, ok := g.covers.Load(turn.RunID); ok {
		if c := known.(*cover); c.version == version && (c.err == nil || time.Since(c.madeAt) < retryAfter) {
			return c
		}
	}
	c := &cover{version: version, bus: g.busOf(turn.Workspace), madeAt: time.Now()}
	c.beyond, c.err = g.review.Uncommitted(g.ctx, turn)
	c.files = len(c.beyond)
	c.beyond = slices.DeleteFunc(c.beyond, func(file models.TurnFile) bool {
		shown, ok := own[file.Path]
		return ok && shown.OldPath == file.OldPath && shown.Old.Blob == file.Old.Blob && shown.Old.Mode == file.Old.Mode
	})
	g.covers.Store(turn.RunID, c)
	return c
}

// warm works out the cover of a turn that awaits review before a page asks for it.
func (g *Gate) warm(runID string) error {
	newest, err := g.db.NewestStanding(runID)
	if err != nil || newest.Task == "" || newest.Review != models.Pending || newest.State == models.TurnOpen {
		return unlessMissing(err)
	}
	turn, err := g.db.Turn(newest.ID)
	if err == nil {
		g.coverOf(turn)
	}
	return unlessMissing(err)
}

// obstacle says why no approval could get a token just now, if so.
func (c *cover) obstacle(task string) string {
	if err := c.bus.CheckClaimed(task); err != nil {
		return err.Error()
	}
	if c.err != nil {
		return fmt.Sprintf("what a commit would take cannot be shown (%v)", c.err)
	}
	return ""
}

// dueForLook limits the checks that cards ask for.
func (c *cover) dueForLook() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := time.Since(c.seenAt) > lookGap
	if due {
		c.seenAt = time.Now()
	}
	return due
}

// Of says how a turn stands at the gate. It gives nil for a turn that has no bearing on it.
func (g *Gate) Of(turn *models.Turn) (*Standing, error) {
	if turn.Task == "" || turn.State == models.TurnOpen || turn.Review == "" {
		return nil, nil
	}
	s := &Standing{Task: string(turn.Task), State: Blocked, Beyond: []models.TurnFile{}}
	if commandr.CheckTask(s.Task) == nil {
		s.Token = commandr.TokenPath(s.Task)
	}
	grant, errGrant := g.db.NewestGrant(turn)
	newest, err := g.db.NewestStanding(turn.RunID)
	if unlessMissing(errGrant) != nil {
		return nil, errGrant
	} else if unlessMissing(err) != nil {
		return nil, err
	}
	if newest == nil || newest.ID != turn.ID {
		s.Reason = "only a run's newest changes can open the gate"
	} else {
		g.addCover(s, turn, grant)
	}
	switch {
	case grant != nil && (turn.Review != models.Pending || grant.State == models.GrantWritten):
		s.State, s.Reason = grant.State, models.Optional(grant.Reason)
	case turn.Review == models.Rejected || turn.Review == models.Undone:
		return nil, nil
	}
	return s, nil
}

func (g *Gate) addCover(s *Standing, turn *models.Turn, grant *models.Grant) {
	cover := g.coverOf(turn)
	if s.Reason = models.Optional(cover.obstacle(s.Task)); s.Reason == "" {
		s.State, s.Uncommitted, s.Beyond = Ready, cover.files, cover.beyond
	}
	if grant != nil && grant.State == models.GrantWritten {
		if cover.dueForLook() {
			g.feed.Publish(looked, turn.RunID)
		}
	} else if _, err := cover.bus.Token(s.Task); err == nil {
		s.Open = true
	}
}
