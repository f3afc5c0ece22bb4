// Package handlers is all of Viewport's HTTP: one route table, one guard, one error mapper, and streams.
//
// A handler parses, calls one operation under runner/, and renders. The pages' buttons use the same
// routes as scripts do; a request from htmx gets HTML where another gets JSON.
package handlers

import (
	"context"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/recover"

	"viewport/runner"
	"viewport/runner/client"
	"viewport/runner/pins"
	"viewport/runner/review"
	"viewport/runner/search"
)

// Options are what the handlers depend on.
type Options struct {
	PhoneOptions
	LauncherOptions
	ConnectOptions
	UsageOptions
	PtcOptions
	AlertsOptions
	ReportOptions

	Runner  *runner.Runner
	Review  *review.Review
	Pins    *pins.Pins
	Search  *search.Index
	Version string
	// Shutdown asks the program to exit, ending the runs unless they are to be kept.
	Shutdown func(keepRuns bool)
}

// Server serves the pages and the API.
type Server struct {
	Options
	app     *fiber.App
	guard   *guard
	started time.Time
	pages   pageStreams

	ctx    context.Context // ends every stream
	cancel context.CancelFunc
}

// New makes the server for a desktop listener on the given port.
func New(options Options, port int) *Server {
	s := &Server{Options: options, guard: newGuard(options.Runner, port), started: time.Now().UTC()}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.app = fiber.New(fiber.Config{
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
	s.app.Use(recover.New(recover.Config{EnableStackTrace: true}), drainBody, s.guard.check)
	for _, r := range s.routes() {
		s.app.Add(r.method, r.path, r.access.check, r.handle)
	}
	return s
}

// Serve answers requests until Close.
func (s *Server) Serve(listener net.Listener) error { return s.app.Listener(peerListener{listener}) }

// Close ends the streams, and gives other requests a moment to finish.
func (s *Server) Close() error {
	s.cancel()
	return s.app.ShutdownWithTimeout(2 * time.Second)
}
