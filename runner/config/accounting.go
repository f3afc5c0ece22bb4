package config

// Accounting has what is needed to price calls.
type Accounting struct {
	// Prices is by the model's exact name.
	Prices map[string]Price `json:"prices,omitempty"`
}

// Price is in US dollars for a million tokens. Nil is no price, which is not a price of zero.
type Price struct {
	Input      *float64 `json:"input,omitempty"`
	Output     *float64 `json:"output,omitempty"`
	CacheRead  *float64 `json:"cacheRead,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}
