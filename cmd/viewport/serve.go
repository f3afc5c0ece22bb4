package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"viewport/handlers"
	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/pins"
	"viewport/runner/review"
	"viewport/runner/search"
)

// killPatience is how long a stopping server waits for its runs to end.
const killPatience = 10 * time.Second

func addServerFlags(cmd *cobra.Command) {
	cmd.Flags().Int("port", config.DefaultPort, "port to listen on; 0 takes any free one")
	cmd.Flags().String("listen", "127.0.0.1", "address to listen on; any but loopback needs the token on every request")
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Run the server in the foreground, until Ctrl+C", Args: cobra.NoArgs}
	addServerFlags(cmd)
	background := cmd.Flags().Bool("background", false, "")
	cmd.Flags().Lookup("background").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := loadSettings(cmd)
		if *background {
			return serveBackground(settings, err)
		}
		if err != nil {
			return err
		}
		return serveForeground(settings)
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
	return settings, settings.Check()
}

func serveForeground(settings *config.Config) error {
	log, err := openLog(settings.Dir)
	if err != nil {
		return err
	}
	defer log.Close()
	slog.SetDefault(slog.New(slog.NewTextHandler(io.MultiWriter(log, os.Stderr), nil)))
	err = serve(settings, printAddress)
	if running, lookErr := settings.Dir.Server(); errors.Is(err, config.ErrServed) && lookErr == nil {
		return fmt.Errorf("a server for %s is already running at %s; end it with `viewport stop`", settings.Dir, running.URL())
	}
	return err
}

// serve is the whole server. It calls ready once commands can find it.
func serve(settings *config.Config, ready func(config.Server)) error {
	signalled, stopSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stopSignals()
	claim, err := settings.Dir.Claim()
	if err != nil {
		return err
	}
	defer func() { _ = claim.Release() }() // exiting releases it too
	listener, err := listen(settings)
	if err != nil {
		return err
	}
	defer listener.Close()
	db, err := models.Open(settings.Dir.Join("viewport.sqlite"))
	if err != nil {
		return err
	}
	defer db.Close()

	address := config.Server{PID: os.Getpid(), Host: settings.Host, Port: listener.Addr().(*net.TCPAddr).Port, ChosenToken: settings.Token != ""}
	runs, err := newRunner(settings, db, address.URL())
	if err != nil {
		return err
	}
	defer runs.Close()
	turns := review.New(runs)
	defer turns.Close()
	pinned, index := pins.New(runs), search.New(runs, turns)
	defer index.Close()
	runs.Prepare = func(ctx context.Context, run *models.Run) error {
		return errors.Join(index.Prepare(run), turns.Prepare(ctx, run))
	}
	runs.Forget = func(ctx context.Context, run *models.Run) error {
		if err := turns.Forget(ctx, run); err != nil {
			return err
		}
		return pinned.Forget(run)
	}
	if err := errors.Join(runs.Adopt(), turns.Adopt(), pinned.Recover()); err != nil {
		return err
	}

	shutdown := make(chan bool, 1)
	server := handlers.New(handlers.Options{Runner: runs, Review: turns, Pins: pinned, Search: index, Version: currentVersion(), Shutdown: func(keepRuns bool) {
		select {
		case shutdown <- keepRuns:
		default:
		}
	}}, address.Port)
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	address.Token = settings.Token
	if err := claim.Announce(address); err != nil {
		return err
	}
	ready(address)

	select {
	case keepRuns := <-shutdown:
		if !keepRuns {
			ctx, cancel := context.WithTimeout(signalled, killPatience)
			defer cancel()
			runs.KillAll(ctx)
			turns.Drain(ctx)
		}
	case <-signalled.Done():
		if counts, err := db.CountRuns(); err == nil && counts.Active > 0 {
			slog.Info("the server is stopping, and its runs go on; `viewport` takes them up again", "active", counts.Active)
		}
	case err = <-failed:
	}
	return err
}

func newRunner(settings *config.Config, db *models.DB, url string) (*runner.Runner, error) {
	key, err := settings.Dir.Secret("key")
	if err == nil && settings.Token == "" {
		settings.Token, err = settings.Dir.Secret("token")
	}
	if err != nil {
		return nil, fmt.Errorf("read the server's secrets: %w", err)
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return runner.New(runner.Options{
		DB: db, Feed: &feed.Feed{}, Config: settings, Key: config.Key(key), Executable: executable, URL: url,
	}), nil
}

func printAddress(server config.Server) {
	fmt.Println(server.URL())
	if !(&config.Config{Host: server.Host}).Loopback() {
		fmt.Fprintf(os.Stderr, "Warning: Viewport listens on %s, without TLS. Whoever has the token has a shell on this machine.\n"+
			"`viewport open` gives a link that carries it.\n", server.Host)
	}
}
