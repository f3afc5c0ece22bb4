package views

import (
	"fmt"
	"strconv"
	"strings"

	"viewport/models"
	"viewport/runner/usage"
)

const unknownFigure = "–"

// grouped writes a count in full, in groups of three digits.
func grouped(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func tokenFigure(n *int64) string {
	if n == nil {
		return unknownFigure
	}
	return grouped(*n)
}

// rounded writes a count in a few characters.
func rounded(n int64) string {
	switch value := float64(n); {
	case n >= 1e9:
		return fmt.Sprintf("%.2fB", value/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", value/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.1fk", value/1e3)
	}
	return grouped(n)
}

func dollars(amount float64) string {
	switch {
	case amount > 0 && amount < 0.0001:
		return "<$0.0001"
	case amount > 0 && amount < 1:
		return fmt.Sprintf("$%.4f", amount)
	}
	cents := int64(amount*100 + 0.5)
	return fmt.Sprintf("$%s.%02d", grouped(cents/100), cents%100)
}

// costOf gives a sum's cost, marked as the least where some of its calls have none.
func costOf(sum usage.Sum) string {
	switch {
	case sum.PricedCost == nil && sum.Unpriced > 0:
		return "no price"
	case sum.PricedCost == nil:
		return unknownFigure
	case sum.Cost == nil:
		return "≥ " + dollars(*sum.PricedCost)
	}
	return dollars(*sum.Cost)
}

func costSource(source models.Optional) string {
	return map[models.Optional]string{
		usage.FromAgent: "the agent's own figure", usage.FromPrices: "from your price table", usage.FromBoth: "partly the agent's own figure, partly from your price table",
	}[source]
}

func tokensOf(sum usage.Sum) string {
	if sum.Input == nil && sum.Output == nil {
		return unknownFigure
	}
	return rounded(sum.Tokens())
}

// kindsOf lists the kinds of token whose counts are known.
func kindsOf(sum usage.Sum) string {
	var known []string
	for i, n := range []*int64{sum.Input, sum.Output, sum.CacheRead, sum.CacheWrite} {
		if n != nil {
			known = append(known, grouped(*n)+" "+[]string{"input", "output", "cache read", "cache write"}[i])
		}
	}
	return strings.Join(known, " · ")
}

func modelName[T ~string](name T) string {
	if name == "" {
		return "Unattributed"
	}
	return string(name)
}

func modelCalls(n int64) string {
	if n == 1 {
		return "1 model call"
	}
	return grouped(n) + " model calls"
}

// gistOf gives a sum in a line.
func gistOf(sum usage.Sum) string {
	gist := modelCalls(sum.Calls)
	if tokens := tokensOf(sum); tokens != unknownFigure {
		gist += " · " + tokens + " tokens"
	}
	if sum.PricedCost != nil {
		gist += " · " + costOf(sum)
	}
	return gist
}
