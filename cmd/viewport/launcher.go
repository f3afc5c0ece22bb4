package main

import (
	"github.com/spf13/cobra"

	"viewport/runner/config"
)

func (p *parts) startLauncher() error { return nil }

func launcherCommands() []*cobra.Command { return nil }

func addLauncherFlags(*cobra.Command) {}

func readLauncherFlags(*cobra.Command, *config.Config) error { return nil }
