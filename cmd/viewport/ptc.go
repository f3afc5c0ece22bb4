package main

import (
	"github.com/spf13/cobra"
)

func (p *parts) startPtc() error { return nil }

func ptcCommands() []*cobra.Command { return nil }
