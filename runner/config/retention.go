package config

// Retention says which ended runs are deleted.
type Retention struct{}
