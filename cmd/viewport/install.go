package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"viewport/runner/agent"
	"viewport/runner/install"
	"viewport/static/plugins"
)

const neovim = "nvim"

func installTargets() (targets []string) {
	for _, adapter := range agent.All() {
		if _, ok := adapter.(agent.Installer); ok && adapter.ID() != "scripted" {
			targets = append(targets, adapter.ID())
		}
	}
	return append(targets, neovim)
}

func installEdits(target string) ([]install.Edit, error) {
	if !slices.Contains(installTargets(), target) {
		return nil, fmt.Errorf("%q is not one of %s", target, strings.Join(installTargets(), ", "))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	program, err := lastingPath()
	if err != nil {
		return nil, err
	}
	if target == neovim {
		data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
		pack := filepath.Join(data, cmp.Or(os.Getenv("NVIM_APPNAME"), "nvim"), "site", "pack", "viewport")
		return install.Folder(pack, plugins.Neovim("start/viewport", program)), nil
	}
	adapter, _ := agent.ByID(target)
	return adapter.(agent.Installer).Edits(agent.Launch{Env: os.Environ(), Hook: []string{program, "hook", target, agent.InstalledFlag}}), nil
}

// lastingPath prefers this program's name on PATH, since a package manager moves the file behind it at each upgrade.
func lastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	named, _ := exec.LookPath("viewport") // if there is none, it cannot be this one
	a, errSelf := os.Stat(self)
	b, errNamed := os.Stat(named)
	if errSelf == nil && errNamed == nil && os.SameFile(a, b) && filepath.IsAbs(named) {
		return named, nil
	}
	return self, nil
}

func installCommand() *cobra.Command {
	return editCommand("install", "Have an agent report from any terminal, or add the Neovim plugin", install.Add,
		"Installed for %s, from its next start.", "Already installed for %s.")
}

func uninstallCommand() *cobra.Command {
	return editCommand("uninstall", "Take back what install added", install.Remove, "Uninstalled for %s.", "Not installed for %s.")
}

func editCommand(name, short string, apply func([]install.Edit) ([]string, error), done, needless string) *cobra.Command {
	return &cobra.Command{
		Use: name + " TARGET", Short: short, Long: short + ".\nTARGET is one of " + strings.Join(installTargets(), ", ") + ".",
		Args: cobra.ExactArgs(1), ValidArgs: installTargets(),
		RunE: func(_ *cobra.Command, args []string) error {
			edits, err := installEdits(args[0])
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
