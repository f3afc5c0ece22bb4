package ptc

import (
	"encoding/json"

	"viewport/models"
)

const (
	maxTokens = 1<<53 - 1
	maxCost   = 1e12
)

// figuresOf reads a call's usage. One key or value that is not allowed makes all of it unknown.
func figuresOf(usage json.RawMessage) (figures models.Figures) {
	counts := map[string]**int64{
		"input": &figures.Input, "output": &figures.Output, "cache_read": &figures.CacheRead, "cache_creation": &figures.CacheWrite,
	}
	for key, value := range lenient[map[string]json.RawMessage](usage) {
		valid := false
		if count := counts[key]; count != nil {
			*count = wholeNumber(value)
			valid = *count != nil
		} else if key == "total_cost" {
			figures.Cost = costOf(value)
			valid = figures.Cost != nil
		}
		if !valid {
			return models.Figures{}
		}
	}
	return figures
}

func wholeNumber(value json.RawMessage) (number *int64) {
	if json.Unmarshal(value, &number) != nil || number == nil || *number < 0 || *number > maxTokens {
		return nil
	}
	return number
}

// costOf reads dollars from a plain number, or from the currency and microunits of later versions.
func costOf(value json.RawMessage) (dollars *float64) {
	if fixed := lenient[map[string]json.RawMessage](value); len(fixed) == 2 && lenient[string](fixed["currency"]) == "USD" {
		if micro := wholeNumber(fixed["microunits"]); micro != nil {
			return new(float64(*micro) / 1e6)
		}
	}
	if json.Unmarshal(value, &dollars) != nil || dollars == nil || *dollars < 0 || *dollars > maxCost {
		return nil
	}
	return dollars
}
