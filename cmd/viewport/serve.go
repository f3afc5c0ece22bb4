package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"viewport/runner/config"
)

// killPatience is how long a stopping server waits for its runs to end.
const killPatience = 10 * time.Second

func addServerFlags(cmd *cobra.Command) {
	cmd.Flags().Int("port", config.DefaultPort, "port to listen on; 0 takes any free one")
	cmd.Flags().String("listen", "127.0.0.1", "address to listen on; any but loopback needs the token on every request")
	addPhoneFlags(cmd)
	addLauncherFlags(cmd)
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve [DIR|PTC-PROJECT.json]...", Short: "Run the server in the foreground, until Ctrl+C, adding these workspaces or projects",
	}
	addServerFlags(cmd)
	background := cmd.Flags().Bool("background", false, "")
	cmd.Flags().Lookup("background").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		settings, err := loadSettings(cmd)
		if *background {
			return serveBackground(settings, changedFlags(cmd), err)
		}
		if err != nil {
			return err
		}
		addPaths, err := planPaths(cmd, settings, paths)
		if err != nil {
			return err
		}
		if running, err := settings.Dir.Server(); err == nil && len(paths) > 0 {
			printAddress(running)
			return addPaths(running)
		}
		return serveForeground(settings, changedFlags(cmd), addPaths)
	}
	return cmd
}

func loadSettings(cmd *cobra.Command) (*config.Config, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, err
	}
	if flags := cmd.Flags(); flags.Changed("port") {
		port, _ := flags.GetInt("port") // the flag has this type
		settings.Port = &port
	}
	if flag := cmd.Flags().Lookup("listen"); flag.Changed {
		settings.Host = flag.Value.String()
	}
	return settings, errors.Join(readPhoneFlags(cmd, settings), readLauncherFlags(cmd, settings), settings.Check())
}

func serveForeground(settings *config.Config, flags []string, addPaths func(config.Server) error) error {
	log, err := openLog(settings.Dir)
	if err != nil {
		return err
	}
	defer log.Close()
	slog.SetDefault(slog.New(slog.NewTextHandler(io.MultiWriter(log, os.Stderr), nil)))
	err = serve(settings, func(server config.Server) {
		keepFlags(settings.Dir, flags)
		printAddress(server)
		if err := addPaths(server); err != nil {
			fmt.Fprintln(os.Stderr, "viewport:", err)
		}
	})
	if running, lookErr := settings.Dir.Server(); errors.Is(err, config.ErrServed) && lookErr == nil {
		return fmt.Errorf("a server for %s is already running at %s; end it with `viewport stop`", settings.Dir, running.URL())
	}
	return err
}

// flagsFile holds the flags of the folder's last server, for the one that takes its place.
const flagsFile = "server-flags.json"

func keepFlags(dir config.Dir, flags []string) {
	if err := config.WriteJSON(dir.Join(flagsFile), flags); err != nil {
		slog.Error("a restart will not have this server's flags", "error", err)
	}
}

func printAddress(server config.Server) {
	fmt.Println(server.URL())
	if !(&config.Config{Host: server.Host}).Loopback() {
		fmt.Fprintf(os.Stderr, "Warning: Viewport listens on %s, without TLS. Whoever has the token has a shell on this machine.\n"+
			"`viewport open` gives a link that carries it.\n", server.Host)
	}
}
