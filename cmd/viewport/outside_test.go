package main

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"viewport/models"
	"viewport/runner/agent"
)

const installedScriptedHook = agent.ScriptedHookVariable + "=viewport hook scripted --installed"

func (w *world) allRuns() []models.Run {
	w.t.Helper()
	return decode[struct{ Runs []models.Run }](w.t, w.ok("GET", "/api/runs", nil)).Runs
}

func (w *world) awaitRuns(count int) testRun {
	w.t.Helper()
	eventually(w.t, "a new run", func() bool { return len(w.allRuns()) >= count })
	wantEqual(w.t, "the number of runs", len(w.allRuns()), count)
	return w.newest()
}

// scriptedOutside starts the scripted agent in a terminal of the user's own, with its hook installed.
func (w *world) scriptedOutside(env ...string) (testRun, *terminal) {
	w.t.Helper()
	before := len(w.allRuns())
	term := w.terminal("env", slices.Concat(env, []string{installedScriptedHook, binary, "scripted-agent"})...)
	run := w.awaitRuns(before + 1)
	run.awaitActivity(models.Idle)
	eventually(w.t, "the input box", func() bool { return term.view().BracketedPaste })
	return run, term
}

func (term *terminal) submit(lines ...string) {
	term.send("\x1b[200~" + strings.Join(lines, "\n") + "\x1b[201~\r")
}

func claudeReport(w *world, hook, session string, more object) string {
	report := object{"hook_event_name": hook, "session_id": session, "cwd": w.project}
	for name, value := range more {
		report[name] = value
	}
	return js(report)
}

// wantReadable checks that the pages and reports of a run with no terminal and no exit code can be had.
func (r testRun) wantReadable() {
	r.t.Helper()
	for _, rest := range strings.Fields("/summary /report /bundle /transcript /recording /events /usage /calls") {
		r.ok("GET", r.api(rest), nil)
	}
	r.ok("GET", "/inbox", nil)
}

func TestOutsideSessionIsARunOfItsOwn(t *testing.T) {
	w := servedWorld(t)
	run, term := w.scriptedOutside("SHOP_API_KEY=a-secret-of-the-agent", "AGENTS_TASK_ID=T-1")
	got := run.get()
	wantEqual(t, "its runner", got.Runner, models.RunnerHook)
	wantEqual(t, "its process", got.PID, term.cmd.Process.Pid)
	wantEqual(t, "its task", got.Task, "T-1")
	wantText(t, strings.Join(got.EnvKeys, " "), "SHOP_API_KEY")

	term.submit("write a.txt one", "ask shell touch asked.txt", "say Done.")
	approval := w.awaitApproval("touch asked.txt")
	b := run.browse()
	b.awaitText(".no-terminal", "started outside Viewport")
	b.shoot("outside")
	steer := run.steer(models.SteerAfterTurn, "write steered.txt yes")
	w.ruleOn(approval, "allow")
	wantEqual(t, "the turn", filesOf(run.awaitTurn(1)), "added write a.txt, added shell asked.txt")
	wantEqual(t, "the steered turn", filesOf(run.awaitTurn(2)), "added write steered.txt")
	wantEqual(t, "its prompt", run.awaitTurn(2).Prompt, steer.Text)

	for action, body := range map[string]object{
		"/pause": nil, "/resume": nil, "/input": {"data": "x"}, "/key": {"key": "esc"}, "/signal": {"signal": "SIGKILL"}, "/resize": {"cols": 90, "rows": 30},
	} {
		wantRefusal(t, w.call("POST", run.api(action), body), http.StatusConflict, "no_terminal", "outside Viewport")
	}

	// Reports that come while the server is down are kept, and hold nothing up.
	port := w.crash()
	term.submit("write down.txt yes", "say Unheard.")
	eventually(t, "the write", func() bool { return w.exists("down.txt") })
	w.viewport(port)
	wantEqual(t, "the turn with no server", filesOf(run.awaitTurn(3)), "added write down.txt")

	must(t, term.cmd.Process.Kill())
	if ended := run.awaitEnd(); ended.Status != models.Exited || ended.ExitCode != nil {
		t.Errorf("after the agent was killed the run is %+v", ended)
	}
	b.awaitText("#status", "Ended")
	b.asPhone()
	b.setScheme("dark")
	b.shoot("outside-phone")
	run.wantReadable()
	wantEqual(t, "the number of runs", len(w.allRuns()), 1)
}

func TestEndingAnOutsideRunLeavesItsAgentAlone(t *testing.T) {
	w := servedWorld(t)
	run, term := w.scriptedOutside()
	run.post("/kill", nil)
	run.awaitEnd()
	wantRefusal(t, w.call("POST", run.api("/resume-session"), nil), http.StatusConflict, "session_open", "its own terminal")
	term.submit("write a.txt one")
	wantEqual(t, "the next run's turn", filesOf(w.awaitRuns(2).awaitTurn(1)), "added write a.txt")
	w.viewport("stop")
	term.submit("write b.txt two")
	eventually(t, "the agent to go on", func() bool { return w.exists("b.txt") })
}

func TestOutsideSessionInReviewMode(t *testing.T) {
	w := servedWorld(t)
	run, term := w.scriptedOutside("VIEWPORT_REVIEW=1")
	term.submit("write no.txt no", "write yes.txt yes")
	w.ruleOn(w.awaitApproval("no.txt"), "deny")
	w.ruleOn(w.awaitApproval("yes.txt"), "allow")
	wantEqual(t, "the turn", filesOf(run.awaitTurn(1)), "added write yes.txt")
	w.viewport("stop")
	term.submit("write unasked.txt no")
	term.await("review mode did not run")
	wantEqual(t, "a write with no server", w.exists("unasked.txt"), false)
}

func TestSessionGetsOneRunUntilItsEnd(t *testing.T) {
	w := servedWorld(t)
	var hooks sync.WaitGroup
	for range 6 {
		hooks.Go(func() { w.try(claudeReport(w, "SessionStart", "s1", nil), "hook", "claude") })
	}
	hooks.Wait()
	run := w.awaitRuns(1)
	for range 3 {
		if _, stderr, code := w.try(claudeReport(w, "SessionEnd", "s1", nil), "hook", "claude"); code != 0 || stderr != "" {
			t.Errorf("the hook exited %d: %s", code, stderr)
		}
	}
	run.awaitEnd()

	ask := claudeReport(w, "PermissionRequest", "s2", object{"tool_name": "Bash", "tool_input": object{"command": "ls"}})
	for _, variable := range []string{"CLAUDE_CODE_ENTRYPOINT=sdk-cli", "GROK_HOOK_EVENT=stop"} {
		wantEqual(t, variable, w.sh("printf %s '"+ask+"' | "+variable+" viewport hook claude --installed"), "{}")
	}
	wantEqual(t, "the number of runs", len(w.allRuns()), 1)
}

func TestInstalledHookChangesNothingWithNoServer(t *testing.T) {
	w := newWorld(t)
	for _, hook := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop"} {
		stdout, stderr, code := w.try(claudeReport(w, hook, "s1", object{"tool_name": "Write"}), "hook", "claude", "--installed")
		if stdout != "{}" || stderr != "" || code != 0 {
			t.Errorf("%s: exit %d, %q, %q", hook, code, stdout, stderr)
		}
	}
	if _, err := os.Stat(string(w.data)); err == nil {
		t.Error("the hook made the data folder")
	}
}

func TestInstalledHookIsSilentInsideARun(t *testing.T) {
	w := servedWorld(t)
	w.write("../prompt.json", claudeReport(w, "UserPromptSubmit", "other", object{"prompt": "twice"}))
	run := w.scripted()
	run.turn("shell viewport hook scripted --installed < ../prompt.json; viewport hook claude --installed < ../prompt.json; touch a.txt")
	wantEqual(t, "the turns", len(run.turns().Turns), 1)
	shell := w.start("viewport hook claude --installed < ../prompt.json")
	wantEqual(t, "a shell's run saw hooks", shell.awaitEnd().HooksSeen, false)
	wantEqual(t, "the number of runs", len(w.allRuns()), 2)

	// The variables of a run that has ended, as a terminal multiplexer keeps them.
	w.sh("VIEWPORT_RUN_DIR=" + w.data.Run(shell.id) + " VIEWPORT_RUN_AGENT= viewport hook claude --installed < ../prompt.json")
	w.awaitRuns(3)
}
