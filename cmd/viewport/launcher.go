package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"viewport/runner/config"
	"viewport/runner/launcher"
	"viewport/runner/login"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write config.json and presets.json, unless they exist", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := config.FindDir()
			if err != nil {
				return err
			}
			presets, err := launcher.FindPresets(dir)
			if err == nil {
				err = dir.Create()
			}
			if err != nil {
				return err
			}
			written, err := config.CreateJSON(dir.Join("config.json"), config.General{}.WithDefaults())
			if err != nil {
				return err
			}
			printInit(dir.Join("config.json"), written)
			if written, err = presets.Init(); err == nil {
				printInit(presets.Path, written)
			}
			return err
		},
	}
}

func printInit(path string, written bool) {
	if written {
		fmt.Println("Wrote", path)
	} else {
		fmt.Println("Kept", path)
	}
}

// absolutePath is a flag that names a file for the server, whose folder is not the caller's.
type absolutePath string

func (p *absolutePath) String() string { return string(*p) }
func (p *absolutePath) Type() string   { return "file" }

func (p *absolutePath) Set(name string) error {
	path, err := config.ExpandHome(name)
	if err == nil && path != "" {
		path, err = filepath.Abs(path)
	}
	*p = absolutePath(path)
	return err
}

func addLauncherFlags(cmd *cobra.Command) {
	cmd.Flags().Var(new(absolutePath), "env-file", "a file of NAME=value lines, read at each launch and given to that run")
}

// readLauncherFlags leaves the env file unread: its values are for runs alone.
func readLauncherFlags(cmd *cobra.Command, settings *config.Config) error {
	settings.EnvFile = cmd.Flag("env-file").Value.String()
	if _, err := os.Stat(settings.EnvFile); settings.EnvFile != "" && err != nil {
		return fmt.Errorf("--env-file: %w", err)
	}
	return nil
}

func loginCommand() *cobra.Command {
	return &cobra.Command{
		Use: login.Command, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return login.Print(os.Stdout, args[0]) },
	}
}
