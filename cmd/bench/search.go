package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"viewport/models"
)

const searchedLines, hitsWanted = 1_000_000, 100

// searchWork has both sides find the first hundred matches, in any letter case, in the same million lines.
func searchWork() []work {
	w := newWriter()
	var log strings.Builder
	for i := range searchedLines {
		log.WriteString(logLine(w, i))
	}
	_, rare, _ := strings.Cut(log.String()[log.Len()/2:], "trace=")
	var jobs []work
	for _, term := range []struct{ kind, text string }{
		{"a rare term", rare[:8]}, {"a common term", "checksum"}, {"an absent term", "segmentation fault"},
		{"a phrase of common words", "queue shard mutex flush"},
	} {
		s := &searcher{term: term.text, log: log.String()}
		jobs = append(jobs, work{name: "Search of 1 million lines for " + term.kind, fixture: true, prepare: s.prepare, contenders: []contender{
			{name: "Viewport", trial: s.viewport}, {name: "ripgrep", peer: true, needs: []string{"rg"}, trial: s.ripgrep},
		}})
	}
	return jobs
}

type searcher struct {
	session
	term, log string
	hits      int
}

func (s *searcher) prepare(ctx context.Context, b *bench) error {
	err := errors.Join(os.WriteFile(filepath.Join(b.dir, "log"), []byte(s.log), 0o600), s.start(ctx, b, "cat", "../log"))
	if err = errors.Join(err, s.await(ctx, func(run *models.Run) bool { return !run.Active() })); err != nil {
		return err
	}
	body, err := s.api.Open(ctx, http.MethodGet, s.path+"/transcript", nil)
	if err != nil {
		return err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	for line := range strings.Lines(string(text)) {
		if s.hits < hitsWanted && strings.Contains(line, s.term) {
			s.hits++
		}
	}
	return errors.Join(err, os.WriteFile(filepath.Join(b.dir, "text"), text, 0o600))
}

func (s *searcher) check(hits int) error {
	if hits != s.hits {
		return fmt.Errorf("%d hits, not %d", hits, s.hits)
	}
	return nil
}

func (s *searcher) viewport(ctx context.Context, _ *bench) (time.Duration, error) {
	var found struct{ Hits []struct{} }
	start := time.Now()
	err := s.api.Call(ctx, http.MethodGet, fmt.Sprint("/api/search?limit=", hitsWanted, "&q=", url.QueryEscape(s.term)), nil, &found)
	return time.Since(start), errors.Join(err, s.check(len(found.Hits)))
}

func (s *searcher) ripgrep(ctx context.Context, b *bench) (time.Duration, error) {
	start := time.Now()
	out, _ := b.command(ctx, "rg", "-iFn", fmt.Sprint("-m", hitsWanted), s.term, "../text").Output() // it exits 1 for no match
	return time.Since(start), s.check(strings.Count(string(out), "\n"))
}
