package main

import (
	"github.com/spf13/cobra"
)

func (p *parts) startConnect() error { return nil }

func connectCommands() []*cobra.Command { return nil }
