package config

// Alerts says how the user is told of runs that need them.
type Alerts struct{}
