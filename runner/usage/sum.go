package usage

import (
	"cmp"
	"maps"
	"slices"

	"viewport/models"
	"viewport/runner/config"
)

// Where a cost comes from.
const (
	FromAgent  models.Optional = "agent"
	FromPrices models.Optional = "prices"
	FromBoth   models.Optional = "both"
)

// Sum is what some calls used. A figure is nil if none of them gave it.
type Sum struct {
	Calls int64 `json:"calls"`
	// Figures.Cost is nil while any call is unpriced. PricedCost is then that of the others.
	models.Figures
	PricedCost *float64        `json:"pricedCostUsd"`
	CostSource models.Optional `json:"costSource"`

	Unpriced   int64 `json:"unpricedCalls"`
	Unended    int64 `json:"unendedCalls"`
	Failed     int64 `json:"failedCalls"`
	Unmeasured int64 `json:"unmeasuredCalls"` // they ended well, and gave no count of tokens

	inInput int64 // cached tokens that Input may include already
}

// ModelSum is what the calls of one model used.
type ModelSum struct {
	Model string `json:"model"`
	Sum
}

// Tokens adds up the counts that are known, none of them twice.
func (s Sum) Tokens() (tokens int64) {
	for _, count := range []*int64{s.Input, s.Output, s.CacheRead, s.CacheWrite} {
		tokens += *cmp.Or(count, new(int64))
	}
	return tokens - s.inInput
}

// cachedInInput gives the cached tokens that a tally's input may include.
func cachedInInput(t models.Tally) int64 {
	if !t.CacheInInput {
		return 0
	}
	return *cmp.Or(t.CacheRead, new(int64)) + *cmp.Or(t.CacheWrite, new(int64))
}

// pricing gives calls their cost.
type pricing struct {
	prices    map[string]config.Price
	allOrNone bool // see Account.AllOrNoCost
}

func (p pricing) add(s *Sum, t models.Tally) {
	s.Calls += t.Calls
	s.Input, s.Output = plus(s.Input, t.Input), plus(s.Output, t.Output)
	s.CacheRead, s.CacheWrite = plus(s.CacheRead, t.CacheRead), plus(s.CacheWrite, t.CacheWrite)
	s.inInput += cachedInInput(t)
	measured := t.Input != nil && t.Output != nil
	switch {
	case t.State == models.ModelStarted:
		s.Unended += t.Calls
	case t.State == models.ModelFailed:
		s.Failed += t.Calls
	case !measured:
		s.Unmeasured += t.Calls
	}
	if cost, source := p.cost(t); cost != nil {
		if s.PricedCost = plus(s.PricedCost, cost); cmp.Or(s.CostSource, source) != source {
			source = FromBoth
		}
		s.CostSource = source
	} else if measured || t.State == models.ModelDone || t.State == models.ModelStarted && p.allOrNone {
		s.Unpriced += t.Calls
	}
	if s.Cost = s.PricedCost; s.Unpriced > 0 {
		s.Cost = nil
	}
}

// cost prefers the agent's own figure. The table gives one only if it has a price for every kind of token that was used.
func (p pricing) cost(t models.Tally) (*float64, models.Optional) {
	if t.Cost != nil {
		return t.Cost, FromAgent
	}
	price, listed := p.prices[string(t.Model)]
	if !listed || t.Model == "" || t.Input == nil || t.Output == nil || cachedInInput(t) > 0 {
		return nil, ""
	}
	var cost float64
	rates := []*float64{price.Input, price.Output, price.CacheRead, price.CacheWrite}
	for i, count := range []*int64{t.Input, t.Output, t.CacheRead, t.CacheWrite} {
		if count == nil || *count == 0 {
			continue
		}
		if rates[i] == nil {
			return nil, ""
		}
		cost += float64(*count) * *rates[i]
	}
	return new(cost / 1e6), FromPrices
}

// total sums all tallies.
func (p pricing) total(tallies []models.Tally) (sum Sum) {
	for _, tally := range tallies {
		p.add(&sum, tally)
	}
	return sum
}

// by sums tallies under a name each, and lists the sums with the most tokens first.
func (p pricing) by(tallies []models.Tally, name func(models.Tally) string) []Share {
	groups := map[string][]models.Tally{}
	for _, tally := range tallies {
		groups[name(tally)] = append(groups[name(tally)], tally)
	}
	shares := []Share{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		shares = append(shares, Share{name, p.total(groups[name])})
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Tokens(), a.Tokens()) })
	return shares
}

// Share is the part of a total that goes to one day, workspace or model.
type Share struct {
	Name string `json:"name"`
	Sum
}

func modelOf(tally models.Tally) string { return string(tally.Model) }
func groupOf(tally models.Tally) string { return tally.Group }

func plus[T int64 | float64](a, b *T) *T {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}
