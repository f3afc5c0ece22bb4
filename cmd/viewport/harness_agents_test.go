//go:build agents

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

// agentWorld is a world whose home and project are those of a real agent with a scripted model.
type agentWorld struct {
	*world
	*agenttest.Agent
	id string
}

// forEachAgent runs a test with each real agent in turn.
func forEachAgent(t *testing.T, test func(t *testing.T, w agentWorld)) {
	for _, id := range agenttest.IDs() {
		t.Run(id, func(t *testing.T) { test(t, newAgentWorld(t, id)) })
	}
}

func newAgentWorld(t *testing.T, id string) agentWorld {
	t.Helper()
	pinned := agenttest.New(t, id)
	w := newWorld(t)
	must(t, os.CopyFS(pinned.Project, os.DirFS(w.project)))
	pinned.WriteFile(t, ".gitconfig", w.read("../.gitconfig"))
	w.home, w.project = pinned.Home, pinned.Project
	w.env = slices.Concat(w.env, pinned.Env) // the last value of a name counts
	w.viewport()
	return agentWorld{w, pinned, id}
}

// launch runs the agent in a local terminal, with flags for `viewport run`, and waits until it takes a prompt.
func (w agentWorld) launch(flags ...string) (testRun, *terminal) {
	w.t.Helper()
	term := w.terminal(binary, slices.Concat([]string{"run"}, flags, []string{"--"}, w.Args)...)
	eventually(w.t, "the run to start", func() bool { return strings.Contains(w.ok("GET", "/api/runs?limit=1", nil), `"running"`) })
	run := w.newest()
	run.awaitActivity(models.Idle)
	eventually(w.t, "the agent's input box", func() bool { return w.observe(term).State == agent.Ready })
	return run, term
}

// observe reads the local terminal as the agent's adapter does.
func (w agentWorld) observe(term *terminal) agent.Observation {
	adapter, _ := agent.ByID(w.id)
	view := term.view()
	return adapter.Observe(agent.Screen{Title: view.Title, Status: view.Status, Rows: view.Rows, BracketedPaste: view.BracketedPaste,
		CursorRow: view.CursorRow, CursorCol: view.CursorCol})
}
