package config

// Ptc names the PtcRunner projects.
type Ptc struct{}
