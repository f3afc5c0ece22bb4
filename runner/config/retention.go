package config

// Retention says which ended runs are deleted. A limit of 0 is off.
type Retention struct {
	MaxAgeDays   float64 `json:"maxAgeDays,omitempty" form:"maxAgeDays"`
	MaxRuns      int     `json:"maxRuns,omitempty" form:"maxRuns"`
	MaxMegabytes int64   `json:"maxMegabytes,omitempty" form:"maxMegabytes"`
}
