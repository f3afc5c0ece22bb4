package main

import "github.com/spf13/cobra"

func actionCommands() []*cobra.Command { return nil }

func (p *parts) startActions() error { return nil }
