package usage

import (
	"errors"
	"slices"
	"strings"

	"viewport/models"
)

// State says how far totals can be trusted.
type State string

// The states of a Statement.
const (
	Available   State = "available"
	Partial     State = "partial" // the figures are the least that was used
	Unavailable State = "unavailable"
)

// Statement is what a run or one of its turns used.
type Statement struct {
	State   State           `json:"state"`
	Reason  models.Optional `json:"reason"`
	Reasons []string        `json:"-"`

	Models            []ModelSum `json:"models"`
	UnattributedCalls *int64     `json:"unattributedCalls"`
	Unattributed      *Sum       `json:"unattributed"`
	Total             *Sum       `json:"total"`

	LeftOut      models.Optional      `json:"leftOut,omitempty"`
	AgentTotals  []models.Tally       `json:"agentTotals,omitempty"`
	Instructions []models.Instruction `json:"instructions,omitempty"`
}

// Ledger reads the calls of one run, as its account and the prices stood when it was opened.
type Ledger struct {
	db      *models.DB
	run     *models.Run
	account *models.Account
	pricing pricing
	// PriceProblem is why the price table could not be used.
	PriceProblem error
}

// Ledger opens a run's calls for reading.
func (u *Usage) Ledger(run *models.Run) (*Ledger, error) {
	account, err := u.db.Account(run.ID)
	if models.NotFound.Is(err) {
		account, err = &models.Account{Unavailable: whyNoAccount(run), Done: true}, nil
	}
	if err != nil {
		return nil, err
	}
	l := &Ledger{db: u.db, run: run, account: account, pricing: pricing{allOrNone: account.AllOrNoCost}}
	l.pricing.prices, l.PriceProblem = u.Prices()
	return l, nil
}

func whyNoAccount(run *models.Run) string {
	switch {
	case run.Agent == "":
		return "This command is no agent that reports its calls to Viewport."
	case run.Active() || run.HooksSeen:
		return "The agent has not reported anything yet."
	}
	return "The agent's hooks never reported, so its calls were not seen."
}

// Run gives the whole run's statement.
func (l *Ledger) Run() (Statement, error) {
	tallies, err := l.db.RunTallies(l.run.ID)
	gaps := l.account.Gaps
	if !l.run.Active() && !l.account.Done {
		gaps = append(slices.Clone(gaps), "The run's records are still being read.")
	}
	s := l.statement(tallies, gaps)
	s.LeftOut, s.AgentTotals, s.Instructions = models.Optional(l.account.LeftOut), l.account.Stated, l.account.Instructions
	return s, err
}

// Turn gives one turn's statement. A gap in the run may lie in any turn.
func (l *Ledger) Turn(number int) (Statement, error) {
	tallies, err := l.db.TurnTallies(l.run.ID, number)
	return l.statement(tallies, l.account.Gaps), err
}

func (l *Ledger) statement(tallies []models.Tally, gaps []string) Statement {
	total := l.pricing.total(tallies)
	s := Statement{State: Available, Models: []ModelSum{}, Reasons: slices.Concat(gaps, total.Shortfalls())}
	switch {
	case l.account.Unavailable != "":
		s.State, s.Reasons = Unavailable, []string{l.account.Unavailable}
	case len(gaps) > 0 && total.Calls == 0:
		s.State = Unavailable
	case len(s.Reasons) > 0:
		s.State = Partial
	}
	if s.Reason = models.Optional(strings.Join(s.Reasons, " ")); s.State == Unavailable {
		return s
	}
	s.Total, s.UnattributedCalls = &total, new(int64)
	for _, share := range l.pricing.by(tallies, modelOf) {
		if share.Name == "" {
			s.Unattributed, s.UnattributedCalls = &share.Sum, &share.Calls
		} else {
			s.Models = append(s.Models, ModelSum{share.Name, share.Sum})
		}
	}
	return s
}

// Shortfalls names the calls whose use is not in the sum.
func (s Sum) Shortfalls() (reasons []string) {
	add := func(calls int64, what string) {
		if calls > 0 {
			reasons = append(reasons, counted(calls, "model call")+what)
		}
	}
	add(s.Unended, " started with no end recorded: still under way, or cut short.")
	add(s.Failed, " failed or was aborted, and may have used tokens that were not reported.")
	add(s.Unmeasured, " gave no count of tokens.")
	return reasons
}

// TurnCalls is a stretch of a turn's calls.
type TurnCalls struct {
	Number int
	Turn   *models.Turn // nil before the first turn, and where the source has only numbers
	Usage  Statement
	Count  int // of all its calls
	Offset int // of the first of Calls
	Calls  []models.Call
}

// Calls loads up to limit of a turn's calls, from where offset says, given their count.
func (l *Ledger) Calls(number int, offset func(count int) int, limit int) (t TurnCalls, err error) {
	t.Number = number
	heads, err := l.db.TurnHeads(l.run.ID, number, 1)
	if len(heads) > 0 && heads[0].Number == number {
		t.Turn = &heads[0]
	}
	var countErr, usageErr, callsErr error
	t.Count, countErr = l.db.CountCalls(l.run.ID, number)
	t.Usage, usageErr = l.Turn(number)
	t.Offset = offset(t.Count)
	t.Calls, callsErr = l.db.Calls(l.run.ID, number, t.Offset, limit)
	return t, errors.Join(err, countErr, usageErr, callsErr)
}

// Exists reports whether there is such a turn, or a call with its number.
func (t TurnCalls) Exists() bool { return t.Turn != nil || t.Count > 0 }

// Cost prices one call.
func (l *Ledger) Cost(call *models.ModelCall) (*float64, models.Optional) {
	return l.pricing.cost(models.Tally{Model: call.Model, Figures: call.Figures, CacheInInput: call.CacheInInput})
}
