package usage

import (
	"errors"
	"slices"
	"time"

	"viewport/models"
)

const (
	maxDays      = 366
	maxShares    = 50
	doubtsListed = 10
)

// Overview is what all runs used over the last days, in the server's time zone.
type Overview struct {
	Total      Sum     `json:"total"`
	Days       []Share `json:"days"` // every day, oldest first
	Workspaces []Share `json:"workspaces"`
	Models     []Share `json:"models"` // unattributed calls have no name

	LeftOut       []string         `json:"leftOut"`
	DoubtfulCount int64            `json:"runsWithGaps"`
	Doubtful      []models.RunName `json:"newestRunsWithGaps"`
	PriceProblem  error            `json:"-"`
}

// Others names the share that stands for all beyond the largest.
const Others = "(all others)"

// Overview sums the last days, today among them.
func (u *Usage) Overview(days int) (o Overview, err error) {
	if days < 1 || days > maxDays {
		return o, models.Invalid.Errorf("bad_number", "The days must be from 1 to %d, not %d.", maxDays, days)
	}
	year, month, today := time.Now().Date()
	from := time.Date(year, month, today-days+1, 0, 0, 0, 0, time.Local)
	var p pricing
	p.prices, o.PriceProblem = u.Prices()
	byDay, dayErr := u.db.DayTallies(from)
	byWorkspace, workspaceErr := u.db.WorkspaceTallies(from)
	doubtful, count, doubtErr := u.db.DoubtfulRuns(from, doubtsListed)
	if o.LeftOut, err = u.db.LeftOut(from); errors.Join(err, dayErr, workspaceErr, doubtErr) != nil {
		return o, errors.Join(err, dayErr, workspaceErr, doubtErr)
	}
	o.Total, o.Models, o.Workspaces = p.total(byDay), p.largest(byDay, modelOf), p.largest(byWorkspace, groupOf)
	o.DoubtfulCount, o.Doubtful = count, doubtful
	sums := map[string]Sum{}
	for _, share := range p.by(byDay, groupOf) {
		sums[share.Name] = share.Sum
	}
	for i := range days {
		day := time.Date(year, month, today-days+1+i, 12, 0, 0, 0, time.Local).Format(time.DateOnly)
		o.Days = append(o.Days, Share{day, sums[day]})
	}
	return o, nil
}

func (p pricing) largest(tallies []models.Tally, name func(models.Tally) string) []Share {
	shares := p.by(tallies, name)
	if len(shares) <= maxShares {
		return shares
	}
	shares = shares[:maxShares]
	rest := slices.DeleteFunc(slices.Clone(tallies), func(tally models.Tally) bool {
		return slices.ContainsFunc(shares, func(share Share) bool { return share.Name == name(tally) })
	})
	return append(shares, Share{Others, p.total(rest)})
}
