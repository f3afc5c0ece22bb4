// Package handlers is all of Viewport's HTTP: one route table, a guard for each listener, one error mapper, and streams.
//
// A handler parses, calls one operation under runner/, and renders. The pages' buttons use the same
// routes as scripts do; a request from htmx gets HTML where another gets JSON.
package handlers

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/recover"

	"viewport/runner"
	"viewport/runner/alert"
	"viewport/runner/analysis"
	"viewport/runner/arch/imports"
	"viewport/runner/client"
	"viewport/runner/diffviewer"
	"viewport/runner/gate"
	"viewport/runner/launcher"
	"viewport/runner/phone"
	"viewport/runner/pins"
	"viewport/runner/ptc"
	"viewport/runner/report"
	"viewport/runner/retention"
	"viewport/runner/review"
	"viewport/runner/search"
	"viewport/runner/structure"
	"viewport/runner/usage"
)

const closePatience = 2 * time.Second

// Options are what the handlers depend on.
type Options struct {
	Runner     *runner.Runner
	Review     *review.Review
	Pins       *pins.Pins
	Search     *search.Index
	Gate       *gate.Gate
	Alerts     *alert.Alerts
	Reports    *report.Reports
	Retention  *retention.Keeper
	Launcher   *launcher.Launcher
	DiffViewer *diffviewer.Protocol
	Usage      *usage.Usage
	Ptc        *ptc.Projects
	Analysis   *analysis.Console
	Imports    *imports.Analyzer
	Structure  *structure.Structure

	Version string
	// Shutdown asks the program to exit, ending the runs unless they are to be kept.
	Shutdown func(keepRuns bool)
}

// Server serves the pages and the API.
type Server struct {
	Options
	app    *fiber.App
	phones *phone.Phones
	// onPhone serves the phone listener, with a context that says so to the views.
	onPhone *Server
	started time.Time
	pages   pageStreams

	ctx    context.Context // ends every stream
	cancel context.CancelFunc
}

// New makes the server for a desktop listener on the given port.
func New(options Options, port int) *Server {
	s, desktop := &Server{Options: options, started: time.Now().UTC()}, newGuard(options.Runner, port)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.phones = phone.New(options.Runner, port, func(listener net.Listener) {
		if err := s.onPhone.Serve(listener); err != nil {
			slog.Error("the phone listener failed", "error", err)
		}
	})
	s.onPhone = s.forPhones(desktop.cookieName + "_device")
	s.app = newApp(desktop.check)
	for _, r := range s.routes() {
		s.app.Add(r.method, r.path, r.access.check, s.awaitLaunch, r.handle)
	}
	return s
}

// newApp makes a listener's router, in which every request passes the guard first.
func newApp(guard fiber.Handler) *fiber.App {
	app := fiber.New(fiber.Config{
		ServerHeader:          client.ServerHeader,
		DisableStartupMessage: true,
		ErrorHandler:          showError,
		Immutable:             true,
		CaseSensitive:         true,
		// Bodies are read only after the guard has passed the request, and then under a limit.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    64 << 10,
		// Every app on localhost shares one cookie jar, which makes for large headers.
		ReadBufferSize: 32 << 10,
		ReadTimeout:    time.Minute,
		IdleTimeout:    2 * time.Minute,
	})
	app.Use(recover.New(recover.Config{EnableStackTrace: true}), drainBody, guard)
	return app
}

// ServePhones opens the phone listener, if the settings ask for it.
func (s *Server) ServePhones() error { return s.phones.Start(s.ctx) }

// Serve answers requests until Close.
func (s *Server) Serve(listener net.Listener) error { return s.app.Listener(peerListener{listener}) }

// Close ends the streams, and gives other requests a moment to finish.
func (s *Server) Close() error {
	s.cancel()
	return errors.Join(s.onPhone.app.ShutdownWithTimeout(closePatience), s.app.ShutdownWithTimeout(closePatience))
}
