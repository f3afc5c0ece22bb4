package agent_test

import (
	"os"
	"strings"
	"testing"

	"viewport/runner/agent"
	"viewport/runner/demo"
)

func scriptedSession(t *testing.T, args ...string) *session {
	self, err := os.Executable()
	must(t, err)
	return newSession(t, agent.Launch{
		Args: append([]string{self, agent.ScriptedCommand}, args...), Cwd: t.TempDir(),
		Env: []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"},
	})
}

func (s *session) run(script string) {
	s.t.Helper()
	s.ready()
	s.submit(script)
	equal(s.t, s.expect(agent.Prompt).Prompt, script)
}

func TestScriptedTurn(t *testing.T) {
	s := scriptedSession(t).start(80, 24)
	s.on(agent.ToolCall, func(ev agent.Event) (answer agent.Answer) {
		switch ev.Tool.Command {
		case "touch denied":
			return agent.Answer{Decision: agent.Deny, Reason: "not today"}
		case "touch proposed":
			answer.Decision = agent.Allow
			answer.Input, _ = s.adapter.WithCommand(*ev.Tool, "echo edited > b; exit 3")
		}
		return answer
	})
	s.run("write 'a b' $'one\\ntwo'\nedit 'a b' two 2\nshell touch denied\nask shell touch proposed\nsay All done.")
	s.expect(agent.ToolResult)
	s.expect(agent.ToolResult)
	equal(t, s.expect(agent.ToolResult).Tool.Outcome.ExitCode, new(3))
	equal(t, s.expect(agent.Stop).Message, "All done.")
	s.shows("Denied: not today")
	equal(t, []string{s.file("a b"), s.file("denied"), s.file("b")}, []string{"one\n2\n", "missing", "edited\n"})

	s.ready()
	s.submit("/exit")
	s.expect(agent.SessionEnd)
	s.until("the agent to end", s.hasExited)
}

func TestScriptedDialogRacesTheHook(t *testing.T) {
	s := scriptedSession(t).start(80, 24)
	answers := make(chan agent.Answer)
	defer close(answers)
	s.on(agent.Permission, func(agent.Event) agent.Answer { return <-answers })

	s.run("question 'Which one?' Red Blue\nask write a 1\nask write b 2\nask shell touch c\nask shell touch d")
	equal(t, len(s.dialog(agent.QuestionDialog).Options), 2)
	answers <- agent.Answer{Decision: agent.Allow, Choices: [][]string{{"Blue"}}}
	s.shows("Answered: Blue")
	s.dialog(agent.PermissionDialog)
	answers <- agent.Answer{Decision: agent.Allow, ForSession: true}
	s.shows("Bash(touch c)")
	s.choose(s.dialog(agent.PermissionDialog), string(agent.RoleAllow))
	s.shows("Bash(touch d)")
	s.choose(s.dialog(agent.PermissionDialog), string(agent.RoleDeny))
	equal(t, s.ready().Interrupted, true)
	equal(t, []string{s.file("a"), s.file("b"), s.file("c"), s.file("d")}, []string{"1\n", "2\n", "", "missing"})
}

func TestScriptedInterruptAndKeys(t *testing.T) {
	s := scriptedSession(t).start(80, 24)
	s.run("await never\nwrite late 1")
	s.observe("work", func(o agent.Observation) bool { return o.State == agent.Working })
	s.press(s.adapter.Traits().InterruptKeys)
	equal(t, s.ready(), agent.Observation{State: agent.Ready, Interrupted: true})

	s.press("a draft")
	s.observe("a draft", func(o agent.Observation) bool { return o.Draft })
	s.press(s.adapter.Traits().ClearDraftKeys + "await go\x1b\rsay onx\x7fe\nsay two\r")
	equal(t, s.expect(agent.Prompt).Prompt, "await go\nsay one\nsay two")
	s.submit("say queued")
	s.expect(agent.Prompt)
	must(t, writeFile(s.launch.Cwd+"/go", "", 0o600))
	equal(t, []string{s.expect(agent.Stop).Message, s.expect(agent.Stop).Message, s.file("late")}, []string{"two", "queued", "missing"})
}

func TestScriptedWithoutTerminal(t *testing.T) {
	s := scriptedSession(t, "-p", "ask write a 1\nsay first")
	s.on(agent.Stop, func(ev agent.Event) agent.Answer {
		return agent.Answer{Continue: map[string]string{"first": "write b 2", "Done.": "write c 3\nedit c"}[ev.Message]}
	})
	output, err := s.command().Output()
	must(t, err)
	equal(t, []string{s.file("a"), s.file("b"), s.file("c")}, []string{"missing", "2\n", "missing"})
	equal(t, strings.Contains(string(output), "edit takes PATH OLD NEW"), true)
}

func TestScriptedTour(t *testing.T) {
	t.Parallel()
	s := scriptedSession(t, "--tour")
	must(t, demo.Repository(s.launch.Cwd))
	failsWith(t, demo.Repository(s.launch.Cwd), "not empty")
	s.start(100, 30)
	for range 3 {
		s.expect(agent.Stop)
	}
	s.ready()
	var failed []string
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ev := range s.events {
		if ev.Kind == agent.ToolResult && ev.Tool.Outcome.Failed {
			failed = append(failed, ev.Tool.Name+" "+ev.Tool.Command)
		}
	}
	equal(t, failed, []string{"Bash sh tests/check.sh"})
}
