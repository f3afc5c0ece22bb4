package usage

import (
	"strings"

	"viewport/models"
	"viewport/runner/config"
)

const maxPrice, maxPrices = 1e6, 500

// Prices reads the user's price table afresh.
func (u *Usage) Prices() (map[string]config.Price, error) {
	saved, err := u.dir.Saved()
	if err != nil {
		return nil, models.Conflict.Errorf("bad_config", "The prices cannot be read: %v. Mend that file.", err)
	}
	for model, price := range saved.Prices {
		if err := checkPrice(model, price); err != nil {
			return nil, models.Conflict.Errorf("bad_config", "The prices in config.json are not used. %v", err)
		}
	}
	return saved.Prices, nil
}

func checkPrice(model string, price config.Price) error {
	if model == "" || len(model) > maxName {
		return models.Invalid.Errorf("bad_price", "Give the model's name as the agent reports it, in at most %d bytes.", maxName)
	}
	for _, rate := range []*float64{price.Input, price.Output, price.CacheRead, price.CacheWrite} {
		if rate != nil && !(*rate >= 0 && *rate <= maxPrice) {
			return models.Invalid.Errorf("bad_price", "A price of %s must be from 0 to %.0f dollars for a million tokens, not %v.", model, maxPrice, *rate)
		}
	}
	if price.Input == nil || price.Output == nil {
		return models.Invalid.Errorf("bad_price", "Give %s a price for input and one for output.", model)
	}
	return nil
}

// SetPrice adds a model to the table or replaces its prices. Earlier calls are priced anew.
func (u *Usage) SetPrice(model string, price config.Price) error {
	model = strings.TrimSpace(model)
	if err := checkPrice(model, price); err != nil {
		return err
	}
	return u.editPrices(func(prices map[string]config.Price) error {
		if prices[model] = price; len(prices) > maxPrices {
			return models.Conflict.Errorf("too_many", "The table holds at most %d models. Remove one first.", maxPrices)
		}
		return nil
	})
}

// RemovePrice takes a model out of the table.
func (u *Usage) RemovePrice(model string) error {
	return u.editPrices(func(prices map[string]config.Price) error {
		if _, listed := prices[model]; !listed {
			return models.NotFound.Errorf("not_found", "There is no price for %q.", model)
		}
		delete(prices, model)
		return nil
	})
}

func (u *Usage) editPrices(edit func(map[string]config.Price) error) error {
	if _, err := u.dir.Saved(); err != nil {
		return models.Conflict.Errorf("bad_config", "Nothing was saved: %v. Mend that file first.", err)
	}
	err := u.dir.Change(func(c *config.Config) error {
		if c.Prices == nil {
			c.Prices = map[string]config.Price{}
		}
		return edit(c.Prices)
	})
	if err == nil {
		u.feed.Publish(Priced, "")
	}
	return err
}
