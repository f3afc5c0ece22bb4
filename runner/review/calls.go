package review

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

// testCommand matches the usual ways to run a project's tests, at the start of a command or after a separator.
var testCommand = sync.OnceValue(func() *regexp.Regexp {
	const (
		start   = `(^|[;&|(\n])\s*(\w+=\S*\s+)*((npx|bunx|time|(uv|poetry|pipenv) run|(bundle|pnpm|npm) exec|python3? -m|(ba)?sh)\s+)?(\S*/)?`
		runners = `pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum|bats|prove|[\w.-]*(test|check)s?\.sh`
		tools   = `go|cargo|npm|pnpm|yarn|bun|deno|make|just|mvnw?|gradlew?|dotnet|mix|swift|rake|rails|zig|bazel|playwright|node`
	)
	return regexp.MustCompile(start + `((` + runners + `)|(` + tools + `)(\s+[\w./=:-]+)*?\s+(--)?(tests?|nextest)([:-][\w:-]+)?|make\s+check)($|[\s;&|)])`)
})

func (t *tracker) onToolCall(r report) {
	if t.turn == nil {
		if !r.Tool.Writes() && r.SubagentID != "" {
			return
		}
		t.openUnprompted(r)
	}
	call := t.addCall(r)
	if t.missed(r.at) && !t.run.Review || !r.Tool.Writes() {
		return
	}
	t.trackIgnored(call.Files)
	if !t.run.Review && time.Since(r.at) > hookPatience {
		t.caveat(t.turn, "A tool ran before a snapshot was finished, so some of its changes may be missing here.")
	}
}

func (t *tracker) addCall(r report) *models.ToolCall {
	call := models.ToolCall{
		EventID: r.id, ToolID: r.Tool.ID, Key: r.Tool.Key, Subagent: models.Optional(r.SubagentID), Name: r.Tool.Name,
		Kind: string(r.Tool.Kind), Command: models.Optional(r.Tool.Command), Outcome: models.CallRunning, StartedAt: r.at,
	}
	for _, file := range r.Tool.Files {
		if path, inside := t.relative(file.Path); inside {
			call.Files = append(call.Files, models.CallFile{Path: path, Source: models.Source(file.Kind)})
		}
	}
	t.turn.Calls = append(t.turn.Calls, call)
	return t.touchCall(len(t.turn.Calls) - 1)
}

// relative gives a path from the workspace root, following links as the agent's tool will.
func (t *tracker) relative(path string) (relative string, inside bool) {
	relative, err := filepath.Rel(resolve(t.run.Workspace), resolve(path))
	return relative, err == nil && filepath.IsLocal(relative)
}

// resolve follows the links in the part of an absolute path that exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}

func (t *tracker) touchCall(index int) *models.ToolCall {
	t.touch(t.turn)
	t.unsaved.calls = append(t.unsaved.calls, changedCall{t.turn, index})
	return &t.turn.Calls[index]
}

func (t *tracker) onToolResult(r report) {
	if t.turn == nil {
		if !r.Tool.Writes() {
			return
		}
		t.openUnprompted(r)
	}
	call := t.runningCall(r)
	call.Command, call.EndedAt = models.Optional(r.Tool.Command), &r.at
	setOutcome(call, r.Tool.Outcome)
	switch {
	case t.missed(r.at) || !r.Tool.Writes():
		t.refresh.wanted = t.refresh.wanted || r.Tool.Writes()
	case r.Tool.Kind == agent.Shell && testCommand().MatchString(r.Tool.Command):
		// The next tool waits for this snapshot, so it shows exactly what was tested.
		t.tracking.Tested = ""
		if tested := t.update(t.turn); tested.err == nil {
			t.tracking.Tested = tested.snapshot.ID
		}
	default:
		t.refresh.wanted = true
	}
}

// runningCall finds the call that a result belongs to, or adds one if its start was not seen in this turn.
func (t *tracker) runningCall(r report) *models.ToolCall {
	if call := t.findCall(r.Tool); call != nil {
		return call
	}
	return t.addCall(r)
}

// findCall gives the open turn's running call of a tool, marked as changed, or nil.
func (t *tracker) findCall(tool *agent.Tool) *models.ToolCall {
	if t.turn == nil || tool == nil {
		return nil
	}
	for i, call := range slices.Backward(t.turn.Calls) {
		same := call.ToolID == tool.ID
		if tool.ID == "" { // the key does not outlast an edit of the command
			same = call.Key == tool.Key || tool.Command != "" && string(call.Command) == tool.Command
		}
		if same && call.Outcome == models.CallRunning {
			return t.touchCall(i)
		}
	}
	return nil
}

func setOutcome(call *models.ToolCall, outcome *agent.Outcome) {
	call.Outcome = models.CallDone
	if outcome == nil {
		return
	}
	call.ExitCode, call.Duration = outcome.ExitCode, outcome.Duration
	if outcome.Interrupted {
		call.Outcome = models.CallInterrupted
	} else if outcome.Failed {
		call.Outcome = models.CallFailed
	}
}

func (t *tracker) callsRunning() bool {
	return slices.ContainsFunc(t.turn.Calls, func(call models.ToolCall) bool { return call.Outcome == models.CallRunning })
}

// endCalls settles the open turn's calls, with the outcomes that only the agent's transcript has.
func (t *tracker) endCalls(at time.Time) {
	lacksOutcome := func(call models.ToolCall) bool {
		return call.Outcome == models.CallRunning || call.Kind == string(agent.Shell) && call.ExitCode == nil
	}
	if !slices.ContainsFunc(t.turn.Calls, lacksOutcome) {
		return
	}
	outcomes, _ := t.adapter.Outcomes(t.tracking.Transcript) // without it they stay unknown
	for i, call := range t.turn.Calls {
		if !lacksOutcome(call) {
			continue
		}
		call := t.touchCall(i)
		if outcome, ok := outcomes[call.ToolID]; ok {
			setOutcome(call, &outcome)
		} else if call.Outcome == models.CallRunning {
			call.Outcome = models.CallUnreported
		}
		if call.EndedAt == nil {
			call.EndedAt = &at
		}
	}
}
