package handlers

import (
	"bytes"
	"context"
	"encoding/base64"
	"hash/maphash"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"
	"golang.org/x/sync/errgroup"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/feed"
	"viewport/runner/record"
	"viewport/views"
)

const (
	// Changes that come within this time of a render are merged into the next.
	renderGap = 50 * time.Millisecond
	clockTick = 10 * time.Second
)

// region is a part of a page that is rendered again when what it shows changes.
type region struct {
	id    string
	on    []feed.Topic
	ticks bool // it shows how long ago something was
	view  func() (templ.Component, error)
	sent  uint64 // the hash of what the page has
}

// regions gives the live parts of the page that opened a stream with this query.
func (s *Server) regions(query url.Values) []region {
	run := query.Get("run")
	regions := []region{{id: "runs", on: []feed.Topic{{Kind: feed.Run}}, ticks: true, view: func() (templ.Component, error) {
		rail, err := s.rail(run)
		return views.RunGroups(rail), err
	}}, {id: "title", on: []feed.Topic{{Kind: feed.Run}, {Kind: feed.Turn}}, view: s.title}}
	if run != "" {
		regions = slices.Concat(regions, s.runRegions(run, query), s.changeRegions(run, query), s.approvalRegions(run), s.steerRegions(run))
	}
	return slices.Concat(regions, s.inboxRegions(query), s.phoneRegions(query), s.launcherRegions(query), s.connectRegions(query),
		s.usageRegions(query), s.ptcRegions(query), s.alertRegions(query), s.reportRegions(query))
}

// livePage is a tab's one stream. Fragments are unnamed messages, and the terminal's are named.
// Everything is sent afresh on each connection, so nothing is ever replayed.
func (s *Server) livePage(c *fiber.Ctx) error {
	query, err := url.ParseQuery(string(c.Request().URI().QueryString()))
	if err != nil {
		return models.Invalid.Errorf("bad_query", "The query cannot be read: %v.", err)
	}
	if callerOf(c).phone != nil && !phoneMayWatch(query) {
		return desktopOnly(c)
	}
	browser := browserOf(c)
	return s.streamEvents(c, func(ctx context.Context, w io.Writer) error {
		ctx, leave := s.pages.join(ctx, browser, query.Get("viewer"))
		parts, ctx := errgroup.WithContext(ctx)
		parts.Go(func() error { return runner.Recover(func() error { return s.sendRegions(ctx, w, s.regions(query)) }) })
		if run := query.Get("run"); run != "" {
			parts.Go(func() error { return runner.Recover(func() error { return s.sendTerminal(ctx, w, run) }) })
		}
		err := parts.Wait()
		if madeRoom := leave(); madeRoom {
			_, err = io.WriteString(w, "retry: 2000\nevent: wait\ndata:\n\n")
		}
		return err
	})
}

func (s *Server) sendRegions(ctx context.Context, w io.Writer, regions []region) error {
	var topics []feed.Topic
	for _, r := range regions {
		topics = append(topics, r.on...)
	}
	changes := s.Runner.Feed.Listen(topics...)
	defer changes.Close()
	clock := time.NewTicker(clockTick)
	defer clock.Stop()
	seed, stale := maphash.MakeSeed(), func(*region) bool { return true }
	for {
		var fragments []byte
		for i := range regions {
			if r := &regions[i]; stale(r) {
				html, err := r.render(ctx)
				if err != nil {
					return err
				}
				if sum := maphash.Bytes(seed, html); sum != r.sent {
					fragments, r.sent = append(fragments, html...), sum
				}
			}
		}
		if len(fragments) > 0 {
			if _, err := w.Write(appendMessage(nil, "", fragments)); err != nil {
				return err
			}
		}
		time.Sleep(renderGap)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-clock.C:
			stale = func(r *region) bool { return r.ticks }
		case <-changes.C:
			changed := changes.Take()
			stale = func(r *region) bool { return r.showsAny(changed) }
		}
	}
}

func (r *region) showsAny(changed []feed.Topic) bool {
	return slices.ContainsFunc(r.on, func(topic feed.Topic) bool { return slices.ContainsFunc(changed, topic.Covers) })
}

func (r *region) render(ctx context.Context) ([]byte, error) {
	view, err := r.view()
	if models.NotFound.Is(err) {
		view, err = views.Gone(), nil
	}
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = views.Morph(r.id, view).Render(ctx, &html)
	return html.Bytes(), err
}

func (s *Server) sendTerminal(ctx context.Context, w io.Writer, run string) error {
	err := s.Runner.Watch(ctx, run, runner.Page, runner.FromScreen, func(events []record.Event) error {
		var messages []byte
		for _, e := range events {
			if e.Type == record.Resize {
				messages = appendMessage(messages, "size", e.Data)
			} else if e.Printed() || e.Type == record.Paint {
				messages = appendMessage(messages, e.Type.String(), base64.StdEncoding.AppendEncode(nil, e.Data))
			}
		}
		_, err := w.Write(messages)
		return err
	})
	if models.NotFound.Is(err) {
		return nil // the header says that the run was deleted
	}
	return err
}
