package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"viewport/models"
	"viewport/runner/launcher"
)

// fakeClaude shows its arguments, and then is the scripted agent under Claude Code's adapter.
const fakeClaude = `printf '<%s>' "$@" > "$HOME/args.$VIEWPORT_RUN_ID"
VIEWPORT_SCRIPTED_HOOK="viewport hook claude" exec viewport scripted-agent`

// program writes a shell script under the home folder.
func (w *world) program(name, script string) {
	w.t.Helper()
	w.write("../"+name, "#!/bin/sh\n"+script+"\n")
	must(w.t, os.Chmod(filepath.Join(w.home, name), 0o755))
}

// onPath puts a shell script on the world's PATH.
func (w *world) onPath(name, script string) { w.t.Helper(); w.program("../bin/"+name, script) }

func (w *world) launched(path string, body any) testRun {
	w.t.Helper()
	return testRun{w, decode[models.Run](w.t, w.ok("POST", path, body)).ID}
}

// claudeArgs gives what fakeClaude got after the hook settings.
func (r testRun) claudeArgs() string {
	r.t.Helper()
	r.awaitActivity(models.Idle)
	_, args, _ := strings.Cut(r.read("../args."+r.id), "claude-settings.json>")
	return args
}

func (w *world) availableAgents() (ids []string) {
	for _, found := range decode[struct{ Agents []launcher.Agent }](w.t, w.ok("GET", "/api/agents", nil)).Agents {
		if found.Available {
			ids = append(ids, found.ID)
		}
	}
	return ids
}

// wantNotKept checks that a value is in no answer, and nowhere in the data folder but presets.json.
func (w *world) wantNotKept(value string, paths ...string) {
	w.t.Helper()
	for _, path := range paths {
		if strings.Contains(w.ok("GET", path, nil), value) {
			w.t.Errorf("%s shows a variable's value", path)
		}
	}
	wantEqual(w.t, "files with the value", w.sh(fmt.Sprintf("grep -rlsF -D skip --exclude=presets.json %s '%s' || true", value, w.data)), "")
}

func TestAgentsAreFoundAtRequestTimeAndGetTheirArguments(t *testing.T) {
	w := servedWorld(t)
	wantEqual(t, "agents at first", len(w.availableAgents()), 0)
	wantRefusal(t, w.call("POST", "/api/agents/scripted/runs", nil), 404, "unknown_agent", "claude, codex, gemini, grok, opencode, pi")
	wantRefusal(t, w.call("POST", "/api/agents/pi/runs", nil), 409, "agent_not_found", "VIEWPORT_PI_BIN")

	for _, id := range []string{"codex", "gemini", "grok", "opencode", "pi"} {
		w.onPath(id, `echo "home=$CODEX_HOME."`)
	}
	w.program("tools/my assistant", fakeClaude)
	w.env = append(w.env, "VIEWPORT_CLAUDE_BIN=~/tools/my assistant")
	w.writeProfile()
	wantEqual(t, "agents", strings.Join(w.availableAgents(), " "), "claude codex gemini grok opencode pi")
	for _, id := range w.availableAgents()[1:] {
		run := w.launched("/api/agents/"+id+"/runs", object{"cwd": w.project})
		wantEqual(t, "the adapter", string(run.awaitEnd().Agent), id)
		wantText(t, run.recording(), "home="+map[string]string{"codex": w.home + "/.codex"}[id]+".")
	}
	w.launched("/api/agents/codex/runs", object{"cwd": w.project, "env": object{"VIEWPORT_CODEX_HOME": "~/other"}}).awaitOutput(w.home + "/other.")

	run := w.launched("/api/agents/claude/runs", object{"cwd": "~/shop", "args": `--model 'a b' '$x' ~/x *`, "prompt": "write a.txt hi"})
	wantEqual(t, "the files", filesOf(run.awaitTurn(1)), "added write a.txt")
	wantEqual(t, "the arguments", run.claudeArgs(), "<--model><a b><$x><"+w.home+"/x><*>")
	wantEqual(t, "a list", w.launched("/api/agents/claude/runs", object{"cwd": w.project, "args": []string{"a 'b"}}).claudeArgs(), "<a 'b>")
	wantEqual(t, "by its file", w.detach("--", w.home+"/tools/my assistant").get().Agent, "claude")
	for _, args := range []string{`"open`, "$HOME", "a; b", "`id`", "a > b"} {
		wantRefusal(t, w.call("POST", "/api/agents/claude/runs", object{"args": args}), 400, "bad_args")
	}
	wantRefusal(t, w.call("POST", "/api/agents/claude/runs", object{"args": 3}), 400, "bad_body", "args")
	wantRefusal(t, w.call("POST", "/api/runs", object{"command": "cat", "prompt": "rm x"}), 400, "bad_prompt")
}

func TestHeadlessAgentGetsItsPromptAsAnArgumentAndIsSteeredByHooks(t *testing.T) {
	w := servedWorld(t)
	w.onPath("claude", `cat; printf '<%s>' "$@" "$VIEWPORT_PIPED"`)
	run := w.launched("/api/agents/claude/runs", object{"cwd": w.project, "args": "-p --tools Read", "prompt": "explain"})
	run.awaitOutput("<-p><--tools><Read><--><explain><1>")
	wantText(t, run.ok("GET", run.api("/steers"), nil), `"steers":[]`)

	run = w.start("viewport scripted-agent -p 'await go'")
	run.awaitActivity(models.Working)
	run.post("/steers", object{"text": "write late.txt x"})
	w.write("go", "")
	run.awaitEnd()
	wantText(t, run.ok("GET", run.api("/steers"), nil), `"state":"typed"`, `"byHook":true`)
}

func TestRunsFromTheAPIGetTheLoginEnvironment(t *testing.T) {
	w := newWorld(t, "FROM_FIRST_SHELL=leaked")
	profile := fmt.Sprintf("echo Welcome; export PATH='%s/../bin' FROM_PROFILE='two\nlines'\n", w.home)
	w.profile = profile
	w.viewport()
	const show = `echo "[$FROM_FIRST_SHELL|${FROM_PROFILE#two?}|$TERM|$VIEWPORT_READING_LOGIN]"`
	w.start(show).awaitOutput("[|lines|xterm-256color|]")
	w.detach("--", "sh", "-c", show).awaitOutput("[leaked||xterm-256color|]")

	for script, cause := range map[string]string{"exit 3": "exited", "exec true": "replaced", "yes": "without end", "sleep 600": "within 10s"} {
		w.profile = profile + "echo hunter2hunter2 >&2\n" + script
		w.writeProfile()
		got := w.call("POST", "/api/runs", object{"command": "true"})
		wantRefusal(t, got, 503, "login_environment", cause, "/bin/sh -l -i -c true")
		wantEqual(t, "the profile's output is shown", strings.Contains(got.body, "hunter2"), false)
		if script == "exit 3" {
			wantText(t, w.page("/").Find(".sheet .notice").Text(), "login environment could not be read")
		}
	}
}

func TestEnvFileIsReadAtEachLaunchForThatRunAlone(t *testing.T) {
	w := newWorld(t)
	w.write(".env", "FOUND=searched\n")
	w.write("../server.env", "\ufeff# keys\r\nexport A=\"first one\"\r\nGONE=soon\r\n")
	w.viewport("--env-file", "../server.env")
	const show = `echo "[$A|$GONE|$B|$FOUND]"`
	w.start(show).awaitOutput("[first one|soon||]")
	w.write("../server.env", "A=second\nAPI_KEY=hunter2hunter2")
	w.write("run.env", "B='own $A'\n")
	w.viewport("restart")
	w.detach("--env-file", "run.env", "--", "sh", "-c", show).awaitOutput("[second||own $A|]")
	w.start(show).awaitOutput("[second|||]")

	w.write("../server.env", "A=1\nKEY=\"hunter2hunter2\nB=2\n")
	got := w.call("POST", "/api/runs", object{"command": "true"})
	wantRefusal(t, got, 400, "bad_env_file", "server.env: line 2")
	wantEqual(t, "the value is shown", strings.Contains(got.body, "hunter2"), false)
	w.wantNotKept("hunter2hunter2", "/api/runs")
}

func TestSessionIsResumedOnceAndLostVariablesAreNamed(t *testing.T) {
	w := servedWorld(t, "KEPT_TOKEN=from-the-profile", "OTHER_TOKEN=also-from-the-profile")
	w.onPath("claude", fakeClaude)
	w.sh("ONLY_HERE=1 OTHER_TOKEN=from-the-shell AGENTS_TASK_ID=T-1 viewport run -d --review -- claude --verbose 'fix it' --model opus")
	first := w.newest()
	first.awaitActivity(models.Idle)
	wantRefusal(t, w.call("POST", first.api("/resume-session"), nil), 409, "active")
	first.post("/kill", nil)
	first.awaitEnd()
	wantEqual(t, "named in the dialog", w.page("/runs/"+first.id+"/resume-session").Find(".unrestored").Text(), "ONLY_HEREOTHER_TOKEN")

	answers := make([]answer, 4)
	var requests sync.WaitGroup
	for i := range answers {
		requests.Go(func() { answers[i] = w.call("POST", first.api("/resume-session"), nil) })
	}
	requests.Wait()
	slices.SortFunc(answers, func(a, b answer) int { return a.status - b.status })
	second := w.newest()
	wantText(t, answers[0].body, `"unrestoredEnv":["ONLY_HERE","OTHER_TOKEN"]`, `"review":true`, `"task":"T-1"`)
	for _, refused := range answers[1:] {
		wantRefusal(t, refused, 409, "session_open", second.id)
	}
	args := second.claudeArgs()
	if !strings.HasPrefix(args, "<--resume><") || !strings.HasSuffix(args, "><--verbose><--model><opus>") || strings.Count(args, "<") != 5 {
		t.Errorf("resumed with %s", args)
	}
	second.post("/kill", nil)
	second.awaitEnd()
	wantEqual(t, "run again", w.launched(second.api("/rerun"), nil).claudeArgs(), "<--verbose><fix it><--model><opus>")

	plain := w.start("true")
	plain.awaitEnd()
	wantRefusal(t, w.call("POST", plain.api("/resume-session"), nil), 409, "no_session")
}

func TestRunAgainMakesANewWorktreeAndKeepsTheName(t *testing.T) {
	w := servedWorld(t)
	first := w.launched("/api/runs", object{"command": "pwd", "cwd": w.project, "worktree": true, "env": object{"LANG": "C"}})
	wantText(t, first.post("/rename", object{"name": " <b>new</b>\nname "}), `new\u003c/b\u003e name"`)
	wantRefusal(t, w.call("POST", first.api("/rename"), object{"name": " "}), 400, "bad_name")
	wantRefusal(t, w.call("POST", "/api/runs/none/rename", object{"name": "x"}), 404, "not_found")
	wantText(t, first.post("/rerun", nil), `"unrestoredEnv":["LANG"]`)
	before, again := first.get(), w.newest().awaitEnd()
	if again.Name != before.Name || again.Cwd == before.Cwd || again.Worktree.Repo != w.project {
		t.Errorf("got %+v after %+v", again, before)
	}
}

func TestWorkspacesAreSuggestedWithinBounds(t *testing.T) {
	w := servedWorld(t, "VIEWPORT_WORKSPACE_ROOTS=~/code:/nowhere")
	w.sh("mkdir -p ../code/.hidden ../gone; cd ../code; touch file; mkdir $(seq 100 400)")
	w.start("true")
	w.launched("/api/runs", object{"command": "true", "cwd": "~/gone"}).awaitEnd()
	must(t, os.Remove(w.path("../gone")))
	list := func(query string) []launcher.Workspace {
		return decode[struct{ Workspaces []launcher.Workspace }](t, w.ok("GET", "/api/workspaces"+query, nil)).Workspaces
	}
	all := list("")
	wantEqual(t, "how many", len(all), 200)
	wantEqual(t, "the first", all[0].Path+" "+all[1].Name+" "+all[2].Name, w.project+" code 100")
	wantEqual(t, "a search", fmt.Sprint(list("?q=CODE/399")), "[{"+w.home+"/code/399 399 root}]")
}

func TestRunIDsComplete(t *testing.T) {
	w := newWorld(t)
	wantEqual(t, "with no server", w.viewport("__complete", "attach", ""), ":36")
	w.viewport()
	run := w.start("cat")
	for _, command := range []string{"attach", "open"} {
		wantText(t, w.viewport("__complete", command, run.id[:2]), run.id+"\tcat (running)")
	}
	w.sh("viewport completion bash | bash -n")
}
