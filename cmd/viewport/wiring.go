package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"viewport/handlers"
	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/pins"
	"viewport/runner/review"
	"viewport/runner/search"
)

// parts is the server, as it is put together.
type parts struct {
	handlers.Options
	settings *config.Config
	claim    *config.Claim
	listener net.Listener
	address  config.Server
	db       *models.DB
	http     *handlers.Server

	closers  []func()
	shutdown chan bool // whether to keep the runs
	failed   chan error
}

// onClose adds to what is undone when the server ends, last first.
func (p *parts) onClose(closer func()) { p.closers = append(p.closers, closer) }

// serve is the whole server. It calls ready once commands can find it.
func serve(settings *config.Config, ready func(config.Server)) error {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // under nohup: caught and dropped, since runs would inherit ignoring it
	} else {
		endings = append(endings, syscall.SIGHUP)
	}
	signalled, stopSignals := signal.NotifyContext(context.Background(), endings...)
	defer stopSignals()
	p := &parts{settings: settings, shutdown: make(chan bool, 1), failed: make(chan error, 1)}
	defer func() {
		for _, closer := range slices.Backward(p.closers) {
			closer()
		}
	}()
	for _, start := range []func() error{
		p.openFolder, p.startRuns, p.startLauncher, p.startConnect, p.startUsage, p.startPtc, p.startGate, p.startAlerts,
		p.startReports,
		p.startAnalysis, p.startArch, p.startHTTP, p.startPhone,
	} {
		if err := start(); err != nil {
			return err
		}
	}
	if err := p.claim.Announce(p.address); err != nil {
		return err
	}
	ready(p.address)
	return p.wait(signalled)
}

func (p *parts) openFolder() (err error) {
	if p.claim, err = p.settings.Dir.Claim(); err != nil {
		return err
	}
	p.onClose(func() { _ = p.claim.Release() }) // exiting releases it too
	if p.listener, err = listen(p.settings); err != nil {
		return err
	}
	p.onClose(func() { p.listener.Close() })
	p.address = config.Server{
		PID: os.Getpid(), Host: p.settings.Host, Port: p.listener.Addr().(*net.TCPAddr).Port, ChosenToken: p.settings.Token != "",
	}
	if p.db, err = models.Open(p.settings.Dir.Join("viewport.sqlite")); err != nil {
		return err
	}
	p.onClose(func() { p.db.Close() })
	return nil
}

func (p *parts) startRuns() error {
	key, err := p.settings.Dir.Secret("key")
	if err == nil && p.settings.Token == "" {
		p.settings.Token, err = p.settings.Dir.Secret("token")
	}
	if err != nil {
		return fmt.Errorf("read the server's secrets: %w", err)
	}
	p.address.Token = p.settings.Token
	executable, err := lastingExecutable()
	if err != nil {
		return err
	}
	p.Runner = runner.New(runner.Options{
		DB: p.db, Feed: &feed.Feed{}, Config: p.settings, Key: config.Key(key), Executable: executable, URL: p.address.URL(),
	})
	p.onClose(p.Runner.Close)
	p.Review = review.New(p.Runner)
	p.onClose(p.Review.Close)
	// Adopting clears what a crash left in the store of snapshots, so it comes before anything that reads from there.
	if err := errors.Join(p.Runner.Adopt(), p.Review.Adopt()); err != nil {
		return err
	}
	p.Pins, p.Search = pins.New(p.Runner), search.New(p.Runner, p.Review)
	p.onClose(p.Search.Close)
	p.Runner.Prepare = func(ctx context.Context, run *models.Run) error {
		return errors.Join(p.Search.Prepare(run), p.Review.Prepare(ctx, run))
	}
	p.Runner.Forget = func(ctx context.Context, run *models.Run) error {
		if err := p.Review.Forget(ctx, run); err != nil {
			return err
		}
		return p.Pins.Forget(run)
	}
	return p.Pins.Recover()
}

func (p *parts) startHTTP() error {
	p.Version = currentVersion()
	p.Shutdown = func(keepRuns bool) {
		select {
		case p.shutdown <- keepRuns:
		default:
		}
	}
	p.http = handlers.New(p.Options, p.address.Port)
	p.onClose(func() { p.http.Close() })
	go func() { p.failed <- p.http.Serve(p.listener) }()
	return nil
}

// wait returns when the server should end. Only a shutdown request ends the runs with it.
func (p *parts) wait(signalled context.Context) error {
	select {
	case keepRuns := <-p.shutdown:
		if !keepRuns {
			ctx, cancel := context.WithTimeout(signalled, killPatience)
			defer cancel()
			p.Runner.KillAll(ctx)
			p.Review.Drain(ctx)
		}
	case <-signalled.Done():
		if counts, err := p.db.CountRuns(); err == nil && counts.Active > 0 {
			slog.Info("the server is stopping, and its runs go on; `viewport` takes them up again", "active", counts.Active)
		}
	case err := <-p.failed:
		return err
	}
	return nil
}
