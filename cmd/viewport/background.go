package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"viewport/runner/client"
	"viewport/runner/config"
	"viewport/runner/proc"
)

const (
	maxLogBytes = 10 << 20
	pollEvery   = 10 * time.Millisecond
	// A background server tells its starter how it went on this descriptor, with one of these words or an error.
	reportDescriptor          = 3
	reportReady, reportServed = "ready", "served"
)

func startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "viewport", Short: "Watch, review and steer CLI coding agents from a browser", Args: cobra.NoArgs,
		Long: "Viewport runs CLI coding agents, and lets you watch, review and steer them from a browser.\n" +
			"With no command it starts the server in the background, if none runs, and prints its URL.",
		Example: "  viewport run -- claude",
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
			if _, err := api.Dir.Server(); err == nil && cmd.Flags().Changed("env-file") {
				return errors.New("the server is already running; `viewport restart --env-file FILE` gives it an env file and keeps the runs")
			}
			server, err := ensureServer(cmd.Context(), api.Dir, changedFlags(cmd))
			if err != nil {
				return err
			}
			if port, _ := cmd.Flags().GetInt("port"); cmd.Flags().Changed("port") && port != 0 && port != server.Port {
				fmt.Fprintf(os.Stderr, "The server was already running on another port. `viewport restart --port %d` moves it.\n", port)
			}
			printAddress(server)
			return nil
		}),
	}
	addServerFlags(cmd)
	return cmd
}

func changedFlags(cmd *cobra.Command) (flags []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !flag.Hidden {
			flags = append(flags, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return flags
}

// ensureServer finds the folder's server, or starts one in the background with these flags and extra variables.
func ensureServer(ctx context.Context, dir config.Dir, flags []string, env ...string) (config.Server, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		server, err := dir.Server()
		if !errors.Is(err, config.ErrNoServer) {
			return server, err
		}
		if ctx.Err() != nil {
			return server, fmt.Errorf("a server has %s but does not answer; see server.log there", dir)
		}
		// ErrServed: another is starting or stopping, and the next round finds out which.
		if err := spawnServer(dir, flags, env); err != nil && !errors.Is(err, config.ErrServed) {
			return server, err
		}
	}
}

// reviveServer starts a server with the flags of the last one. It keeps the port too, so that open pages and running
// agents find it, unless config.json has one. The host is not carried over, or a server could never be closed again.
func reviveServer(ctx context.Context, dir config.Dir, flags ...string) (config.Server, error) {
	last, err := dir.LastServer()
	if err != nil {
		return ensureServer(ctx, dir, flags)
	}
	var env []string
	if last.ChosenToken && os.Getenv("VIEWPORT_TOKEN") == "" {
		env = append(env, "VIEWPORT_TOKEN="+last.Token)
	}
	var kept []string
	_ = config.ReadJSON(dir.Join(flagsFile), &kept) // the port is enough to go on
	if saved, err := dir.Saved(); err == nil && (saved.Port == nil || *saved.Port == 0 || slices.Contains(kept, "--port=0")) {
		env = append(env, "VIEWPORT_PORT="+strconv.Itoa(last.Port))
		kept = slices.DeleteFunc(kept, func(flag string) bool { return flag == "--port=0" })
	}
	return ensureServer(ctx, dir, slices.Concat(kept, flags), env...)
}

func spawnServer(dir config.Dir, flags, env []string) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := openLog(dir)
	if err != nil {
		return err
	}
	defer log.Close()
	reports, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()
	server := &exec.Cmd{
		Path: executable, Args: append([]string{proc.ServerName, "serve", "--background"}, flags...), Env: append(os.Environ(), env...),
		Stdout: log, Stderr: log, ExtraFiles: []*os.File{reporter}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = server.Start()
	reporter.Close()
	if err != nil {
		return fmt.Errorf("start the server: %w", err)
	}
	go func() { _ = server.Wait() }() // its report and its log say how it went
	report, err := io.ReadAll(reports)
	switch string(report) {
	case reportReady:
		return nil
	case reportServed:
		return config.ErrServed
	case "":
		return errors.Join(fmt.Errorf("the server ended as it started; see %s", log.Name()), err)
	}
	return errors.New(string(report))
}

// serveBackground is the other side of spawnServer. Err is why the settings could not be loaded, if so.
func serveBackground(settings *config.Config, flags []string, err error) error {
	syscall.CloseOnExec(reportDescriptor)
	reporter := os.NewFile(reportDescriptor, "report")
	report := func(text string) {
		_, _ = reporter.WriteString(text) // the starter may have gone, or have had its report
		reporter.Close()
	}
	if err == nil {
		err = serve(settings, func(config.Server) {
			keepFlags(settings.Dir, flags)
			report(reportReady)
		})
	}
	if errors.Is(err, config.ErrServed) {
		report(reportServed)
		return nil
	}
	if err != nil {
		report(err.Error())
	}
	return err
}

// openLog makes the data folder and opens the log in it, first setting a long one aside.
func openLog(dir config.Dir) (*os.File, error) {
	if err := dir.Create(); err != nil {
		return nil, err
	}
	path := dir.Join("server.log")
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		if err := os.Rename(path, path+".old"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}
