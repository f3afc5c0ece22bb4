package config

// Connections names what is connected from outside.
type Connections struct{}
