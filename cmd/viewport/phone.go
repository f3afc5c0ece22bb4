package main

import (
	"github.com/spf13/cobra"

	"viewport/runner/config"
)

func (p *parts) startPhone() error { return nil }

func phoneCommands() []*cobra.Command { return nil }

func addPhoneFlags(*cobra.Command) {}

func readPhoneFlags(*cobra.Command, *config.Config) error { return nil }
