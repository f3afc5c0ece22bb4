package main

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/client"
	"viewport/runner/config"
)

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

// timed runs a program to its end.
func timed(cmd *exec.Cmd) (time.Duration, error) {
	start := time.Now()
	_, err := output(cmd)
	return time.Since(start), err
}

// serve starts a server, which lasts until the next clean-up.
func (b *bench) serve(ctx context.Context) (*client.Client, error) {
	stop := b.command(context.WithoutCancel(ctx), b.viewport, "stop")
	b.cleanups = append(b.cleanups, func() { _ = stop.Run() }) // its folder is removed either way
	_, err := output(b.command(ctx, b.viewport))
	return client.New(config.Dir(filepath.Join(b.dir, ".viewport"))), err
}

// session is a run under a server of its own.
type session struct {
	api   *client.Client
	url   string // of the run's page
	path  string // of the run in the API
	turns int64  // the id of the last turn seen
}

func (s *session) start(ctx context.Context, b *bench, command ...string) (err error) {
	if s.api, err = b.serve(ctx); err != nil {
		return err
	}
	s.url, err = output(b.command(ctx, b.viewport, append([]string{"run", "--detach", "--"}, command...)...))
	s.path = "/api/runs/" + path.Base(s.url)
	return err
}

// await polls the run until it is as wanted.
func (s *session) await(ctx context.Context, wanted func(*models.Run) bool) error {
	for ; ; time.Sleep(20 * time.Millisecond) {
		var run models.Run
		if err := s.api.Call(ctx, http.MethodGet, s.path, nil, &run); err != nil || wanted(&run) {
			return err
		}
	}
}

// startScripted starts the scripted agent, and waits for its prompt.
func (s *session) startScripted(ctx context.Context, b *bench) error {
	if err := s.start(ctx, b, b.viewport, "scripted-agent"); err != nil {
		return err
	}
	return s.await(ctx, func(run *models.Run) bool { return run.Activity == models.Idle })
}

// turn has the scripted agent do one step. It gives the turn, and how long after its end it could be read.
func (s *session) turn(ctx context.Context, step string) (models.Turn, time.Duration, error) {
	err := s.api.Call(ctx, http.MethodPost, s.path+"/input", client.Input{Data: new(step + "\r")}, nil)
	for ; err == nil; time.Sleep(2 * time.Millisecond) {
		var list struct{ Turns []models.Turn }
		err = s.api.Call(ctx, http.MethodGet, fmt.Sprint(s.path, "/turns?cursor=", s.turns), nil, &list)
		if len(list.Turns) > 0 && list.Turns[0].CompletedAt != nil {
			s.turns = list.Turns[0].ID
			return list.Turns[0], time.Since(*list.Turns[0].CompletedAt), nil
		}
	}
	return models.Turn{}, 0, err
}
