package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"viewport/runner/install"
	"viewport/runner/install/target"
)

func installCommand() *cobra.Command {
	return editCommand("install", "Have an agent report from any terminal, or add the Neovim plugin", install.Add,
		"Installed for %s, from its next start.", "Already installed for %s.")
}

func uninstallCommand() *cobra.Command {
	return editCommand("uninstall", "Take back what install added", install.Remove, "Uninstalled for %s.", "Not installed for %s.")
}

func editCommand(name, short string, apply func([]install.Edit) ([]string, error), done, needless string) *cobra.Command {
	return &cobra.Command{
		Use: name + " TARGET", Short: short, Long: short + ".\nTARGET is one of " + strings.Join(target.All(), ", ") + ".",
		Args: cobra.ExactArgs(1), ValidArgs: target.All(),
		RunE: func(_ *cobra.Command, args []string) error {
			executable, err := lastingExecutable()
			if err != nil {
				return err
			}
			edits, err := target.Edits(args[0], executable, os.Environ())
			if err != nil {
				return err
			}
			changed, err := apply(edits)
			for _, path := range changed {
				fmt.Println("Changed", path)
				if _, err := os.Stat(path + install.BackupSuffix); err == nil {
					fmt.Println("  backup:", path+install.BackupSuffix)
				}
			}
			if len(changed) == 0 {
				done = needless
			}
			if err == nil {
				fmt.Printf(done+"\n", args[0])
			}
			return err
		},
	}
}
