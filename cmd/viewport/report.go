package main

import (
	"github.com/spf13/cobra"
)

func (p *parts) startRetention() error { return nil }

func reportCommands() []*cobra.Command { return nil }
