package config

// Mobile sets up the phone listener.
type Mobile struct{}
