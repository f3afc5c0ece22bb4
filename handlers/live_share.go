package handlers

import (
	"context"
	"slices"
	"sync"

	"github.com/gofiber/fiber/v2"
)

// streamsPerBrowser leaves a browser some of its six connections to this server for requests.
const streamsPerBrowser = 4

// pageStreams makes a browser's visible windows take turns once there are too many to stream at once.
// Hidden tabs hold no stream, so it seldom has anything to do.
type pageStreams struct {
	mu      sync.Mutex
	streams []*pageStream // oldest first
	typist  string        // the viewer who typed last, whose stream is left alone
}

type pageStream struct {
	browser, viewer string
	end             context.CancelFunc
}

// browserOf tells browsers apart well enough. It is empty for other clients, and behind a TLS proxy, which speaks HTTP/2.
func browserOf(c *fiber.Ctx) string {
	if !fromPage(c) || scheme(c) == "https" {
		return ""
	}
	return c.Context().RemoteIP().String() + " " + host(c) + " " + c.Get(fiber.HeaderUserAgent)
}

// join admits a stream. Leave reports whether the stream was ended to make room for another.
func (p *pageStreams) join(ctx context.Context, browser, viewer string) (_ context.Context, leave func() bool) {
	ctx, end := context.WithCancel(ctx)
	joined := &pageStream{browser: browser, viewer: viewer, end: end}
	p.mu.Lock()
	defer p.mu.Unlock()
	siblings := slices.DeleteFunc(slices.Clone(p.streams), func(other *pageStream) bool { return other.browser != browser })
	if browser != "" && len(siblings) >= streamsPerBrowser {
		oldest := siblings[0]
		if oldest.viewer == p.typist {
			oldest = siblings[1]
		}
		p.removeLocked(oldest)
	}
	p.streams = append(p.streams, joined)
	return ctx, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return !p.removeLocked(joined)
	}
}

func (p *pageStreams) removeLocked(stream *pageStream) (found bool) {
	stream.end()
	found = slices.Contains(p.streams, stream)
	p.streams = slices.DeleteFunc(p.streams, func(other *pageStream) bool { return other == stream })
	return found
}

func (p *pageStreams) typed(viewer string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.typist = viewer
}
