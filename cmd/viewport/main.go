// Command viewport runs CLI coding agents, and lets their operator watch, review and steer them from a browser.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/config"
)

// version is stamped by the linker in release builds.
var version string

// exitStatus ends the program with a code and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	err := rootCommand().Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "viewport:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := startCommand()
	root.Version, root.SilenceUsage, root.SilenceErrors = currentVersion(), true, true
	root.AddCommand(
		serveCommand(), statusCommand(), stopCommand(), restartCommand(), openCommand(), tokenCommand(), pairCommand(),
		runCommand(), attachCommand(), listCommand(), demoCommand(), exportCommand(), verifyCommand(),
		initCommand(), doctorCommand(), installCommand(), uninstallCommand(), versionCommand(), hookCommand(),
		// Hidden: Viewport and its plugins run these.
		holdCommand(), scriptedAgentCommand(), setupCommand(), loginCommand(), callCommand(), parseScriptsCommand(), analysisCommand(),
	)
	addCompletions(root)
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("viewport", currentVersion()) },
	}
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "dev"
}

// withClient makes the body of a command that talks to the data folder's server.
func withClient(run func(cmd *cobra.Command, api *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := config.FindDir()
		if err != nil {
			return err
		}
		err = run(cmd, client.New(dir), args)
		if errors.Is(err, config.ErrNoServer) {
			return fmt.Errorf("%w for %s; start one with `viewport`", config.ErrNoServer, dir)
		}
		return err
	}
}
