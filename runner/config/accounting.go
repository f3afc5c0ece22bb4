package config

// Accounting has what is needed to price calls.
type Accounting struct{}
