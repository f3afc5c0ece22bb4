//go:build agents

package agent_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

// realAgent is a session of a real agent, whose model the test scripts.
type realAgent struct {
	*session
	*agenttest.Agent
	id string
}

// eachAgent runs test for every real agent in turn. It has yet to be launched.
func eachAgent(t *testing.T, test func(*testing.T, *realAgent)) {
	for _, id := range agenttest.IDs() {
		t.Run(id, func(t *testing.T) { test(t, &realAgent{Agent: agenttest.New(t, id), id: id}) })
	}
}

func (a *realAgent) prepare(t *testing.T, review bool, args ...string) {
	a.session = newSession(t, agent.Launch{Args: append(a.Args, args...), Env: a.Env, Cwd: a.Project, Review: review})
	a.settle = 400 * time.Millisecond // agents ignore keys that come right after a dialog opens
}

func (a *realAgent) open(t *testing.T, review bool, args ...string) {
	a.prepare(t, review, args...)
	a.start(100, 36).ready()
}

// prompt has the model take the steps, once the agent has confirmed the prompt.
func (a *realAgent) prompt(marker string, steps ...agenttest.Step) agent.Event {
	a.t.Helper()
	a.Model.Script(marker, steps...)
	a.ready()
	a.submit(marker)
	return a.expect(agent.Prompt)
}

func (a *realAgent) allow() {
	a.t.Helper()
	a.choose(a.dialog(agent.PermissionDialog), string(agent.RoleAllow))
}

func (a *realAgent) told(text string) {
	a.t.Helper()
	a.until("the model to be told "+text[:min(len(text), 80)], func() bool { return a.Model.Received(text) })
}

func (a *realAgent) quit() {
	a.t.Helper()
	a.ready()
	a.submit(a.Quit)
	a.until("the agent to end", a.hasExited)
	must(a.t, a.adapter.Finish(a.launch.Dir))
	must(a.t, os.RemoveAll(a.launch.Dir))
}

func TestRealTurn(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.WriteFile(t, "project/old.txt", "one\r\ntwo\r\nthree\r\n")
		settings := a.ReadSettings()
		a.open(t, false)
		previews := make(chan []agent.FileEdit, 9)
		a.on(agent.ToolCall, func(ev agent.Event) agent.Answer {
			if edits, err := a.adapter.Preview(*ev.Tool); err == nil {
				previews <- edits
			}
			return agent.Answer{}
		})
		a.prompt("do the turn", agenttest.Write("new.txt", "hello\n"), agenttest.Edit("old.txt", "two", "2\nand a half"),
			agenttest.Escalated("touch failed; exit 3"), agenttest.Escalated("touch passed"), agenttest.Say("All done."))

		var results []*agent.Tool
		for _, kind := range []agent.ToolKind{agent.Write, agent.Edit, agent.Shell, agent.Shell} {
			call := a.expect(agent.ToolCall).Tool
			equal(t, call.Kind, kind)
			if kind == agent.Shell || a.AsksBeforeEdits {
				equal(t, a.expect(agent.Permission).Tool.Key, call.Key)
				a.allow()
			}
			results = append(results, a.expect(agent.ToolResult).Tool)
			equal(t, results[len(results)-1].Key, call.Key)
		}
		stop := a.expect(agent.Stop)
		equal(t, stop.Message, "All done.")
		equal(t, results[0].Files, []agent.File{{Path: filepath.Join(a.Project, "new.txt"), Kind: agent.Write}})
		equal(t, len(previews), 2)
		for range 2 {
			edit := (<-previews)[0]
			equal(t, a.file(filepath.Base(edit.Path)), string(edit.After))
		}
		outcomes, err := a.adapter.Outcomes(stop.TranscriptPath)
		must(t, err)
		for i, code := range []int{3, 0} {
			outcome, inTranscript := outcomes[results[2+i].ID]
			if !inTranscript {
				outcome = *results[2+i].Outcome
			}
			equal(t, outcome.ExitCode, &code)
			equal(t, outcome.Failed, code != 0)
		}

		a.quit()
		a.expect(agent.SessionEnd)
		_, err = os.Stat(stop.TranscriptPath)
		must(t, err)
		if after := a.ReadSettings(); !maps.Equal(after, settings) {
			t.Errorf("settings changed from %v to %v", settings, after)
		}
	})
}

func TestRealOwnHooksAndFlagsWithoutTerminal(t *testing.T) {
	const own = `{"hooks":[{"type":"command","command":"touch own-hook"}]}`
	eachAgent(t, func(t *testing.T, a *realAgent) {
		var args []string
		switch a.id {
		case "claude":
			args = []string{"--settings", a.WriteFile(t, "own.json", `{"hooks":{"Stop":[`+own+`]}}`), "-p", "--", "hello"}
		case "codex":
			args = []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust",
				"-c", `hooks.Stop=[{hooks=[{type="command",command="touch own-hook"}]}]`, "--", "hello"}
		case "gemini":
			settings := a.ReadSettings()[a.Settings[0]]
			a.WriteFile(t, ".gemini/settings.json", `{"hooks":{"AfterAgent":[`+own+`]},`+settings[1:])
			args = []string{"-p", "hello"}
		}
		a.prepare(t, false, args...)
		if output, err := a.command().CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		equal(t, a.expect(agent.Prompt).Prompt, "hello")
		equal(t, a.expect(agent.Stop).Message, "OK.")
		equal(t, a.file("own-hook"), "")
	})
}

func TestRealTrustAndSessionAreKept(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.Project = filepath.Join(a.Home, "unknown")
		a.WriteFile(t, "unknown/.git/HEAD", "ref: refs/heads/main\n")
		a.prepare(t, false)
		a.start(100, 36)
		a.choose(a.dialog(agent.OtherDialog), map[string]string{"claude": "Yes", "codex": "Trust", "gemini": "Trust folder"}[a.id])
		id := a.prompt("hello").SessionID
		a.expect(agent.Stop)
		a.quit()

		a.open(t, false, map[string]string{"claude": "--resume", "codex": "resume", "gemini": "--resume"}[a.id], id)
		equal(t, a.prompt("hello again").SessionID, id)
	})
}
