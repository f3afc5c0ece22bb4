package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"viewport/models"
	"viewport/runner/launcher"
)

const (
	presetsAPI  = "/api/launch-presets"
	presetsFile = "../../data/presets.json"
)

func TestPresetKeepsItsValuesToItself(t *testing.T) {
	w := servedWorld(t)
	preset := object{"name": "Größe test", "command": `test -n "$KEY" && echo "[${#KEY}|$OLD|$NEW]"`, "cwd": "~/shop", "worktree": true,
		"env": object{"KEY": "hunter2hunter2", "OLD": "old"}}
	wantText(t, w.ok("POST", presetsAPI, preset), `"id":"größe-test"`, `"envKeys":["KEY","OLD"]`)
	wantRefusal(t, w.call("POST", presetsAPI, preset), 409, "preset_exists")
	preset["env"] = object{"OLD": nil, "NEW": "new"}
	wantText(t, w.ok("PUT", presetsAPI+"/größe-test", preset), `"envKeys":["KEY","NEW"]`)
	wantText(t, w.read(presetsFile), "hunter2hunter2", "&&")

	run := w.launched(presetsAPI+"/größe-test/runs", object{"command": "echo other", "worktree": false, "env": object{"NEW": "theirs"}})
	run.awaitOutput("[14||new]")
	wantEqual(t, "it has a worktree", run.get().Worktree != nil, true)
	wantText(t, run.post("/rerun", nil), `"unrestoredEnv":[]`)
	w.newest().awaitOutput("[14||new]")
	w.wantNotKept("hunter2hunter2", "/", "/settings", "/settings/presets/größe-test", presetsAPI, run.api(""), "/runs/"+run.id+"/rerun")

	w.ok("DELETE", presetsAPI+"/größe-test", nil)
	wantRefusal(t, w.call("POST", presetsAPI+"/größe-test/runs", nil), 404, "not_found")
	wantRefusal(t, w.call("POST", presetsAPI, object{"name": "x", "agent": "cursor"}), 400, "bad_preset", "not one of")
}

func TestBuiltInPresetStartsInTheLatestFolderAndCanBeReplaced(t *testing.T) {
	w := servedWorld(t)
	w.onPath("claude", fakeClaude)
	w.write("api/x", "")
	w.launched("/api/runs", object{"command": "true", "cwd": "~/shop/api"})
	run := w.launched(presetsAPI+"/claude-review/runs", nil).get()
	wantEqual(t, "the run", fmt.Sprintln(run.Agent, run.Review, run.Cwd), fmt.Sprintln("claude", true, w.path("api")))
	wantRefusal(t, w.call("DELETE", presetsAPI+"/claude", nil), 409, "built_in")
	w.ok("PUT", presetsAPI+"/claude", object{"agent": "claude", "args": "--model opus"})
	wantEqual(t, "the arguments", w.launched(presetsAPI+"/claude/runs", nil).claudeArgs(), "<--model><opus>")

	var adding sync.WaitGroup
	for i := range 8 {
		adding.Go(func() { w.call("POST", presetsAPI, object{"name": fmt.Sprint("p", i), "command": "true"}) })
	}
	adding.Wait()
	wantEqual(t, "presets", len(decode[struct{ Presets []launcher.Preset }](t, w.ok("GET", presetsAPI, nil)).Presets), 12+8)
}

func TestFilesThatDoNotParseAreReportedAndLeftAlone(t *testing.T) {
	w := servedWorld(t)
	const broken = "{\"presets\": [\n{\"id\": \"a\", \"agent\": \"pi\"},\n]}"
	w.write(presetsFile, broken)
	w.write("../../data/config.json", "{\n// mine\n}")
	for _, request := range []string{"GET ", "POST ", "PUT /a", "DELETE /a", "POST /claude/runs"} {
		method, path, _ := strings.Cut(request, " ")
		wantRefusal(t, w.call(method, presetsAPI+path, object{"name": "b", "agent": "pi"}), 409, "bad_presets_file", "presets.json: line 3", "comma")
	}
	wantRefusal(t, w.call("PUT", "/api/settings/general", object{"theme": "dark"}), 409, "bad_config", "line 2: JSON has no comments")
	wantText(t, w.page("/settings").Text(), "presets.json: line 3", "config.json: line 2")
	wantText(t, w.viewport("init"), "Kept")
	wantEqual(t, "the files", w.read(presetsFile)+w.read("../../data/config.json"), broken+"{\n// mine\n}")
	w.start("true").awaitEnd()
}

func TestCapOnRunsChangesWithNoRestart(t *testing.T) {
	w := servedWorld(t)
	w.write("../../data/config.json", `{"allowedHosts": ["box.example"], "theme": "Dark"}`)
	wantEqual(t, "the answer", w.ok("PUT", "/api/settings/general", object{"maxRuns": 1}), `{"theme":"dark","terminalFontSize":12,"maxRuns":1}`)
	w.start("cat")
	wantRefusal(t, w.call("POST", "/api/runs", object{"command": "cat"}), 429, "too_many_runs")
	wantRefusal(t, w.call("PUT", "/api/settings/general", object{"terminalFontSize": 99}), 400, "bad_settings", "from 8 to 32")
	w.ok("PUT", "/api/settings/general", object{"maxRuns": 2})
	w.start("cat")
	wantText(t, w.read("../../data/config.json"), "box.example")
}

func TestLauncherPresetsAndSettingsInThePage(t *testing.T) {
	w := servedWorld(t)
	w.onPath("claude", fakeClaude)
	w.onPath("codex", "true")
	shoot := func(b *tab, name string) {
		b.shoot(name)
		b.setScheme("dark")
		b.asPhone()
		b.shoot(name + "-phone")
		b.setScheme("light")
		b.do(chromedp.EmulateViewport(1440, 900))
	}
	b := w.browse("/settings")
	b.click("#add-preset")
	b.fill("#dialog [name=name]", "Nightly <i>fixes</i>")
	b.fill("#dialog [name=args]", "--model 'big one'")
	b.fill("#dialog [name=setEnv]", "KEY=hunter2hunter2\nOLD=1\noops")
	b.click("#dialog .primary")
	b.awaitText("#box-outcome", "Line 3")
	b.fill("#dialog [name=setEnv]", "KEY=hunter2hunter2\nOLD=1")
	b.click("#dialog .primary")
	b.awaitGone("#dialog")
	b.awaitText("#presets", "Nightly <i>fixes</i>")
	b.click("#presets .edit")
	b.click("#dialog [name=removeEnv][value=OLD]")
	b.click("#dialog [name=review]")
	shoot(b, "preset")
	b.click("#dialog .primary")
	b.awaitText("#presets", "1 variable")
	wantText(t, w.read(presetsFile), `"KEY": "hunter2hunter2"`, `"big one"`, `"review": true`)

	b.click(".chip-radio:has(#theme-dark)")
	b.awaitText("#general-outcome", "Saved")
	b.fill("#font-size", "10")
	b.press(kb.Enter)
	eventually(t, "the font size", func() bool {
		return strings.Contains(w.ok("GET", "/api/settings/general", nil), `"dark","terminalFontSize":10`)
	})
	shoot(b, "settings")
	b.visit(w.server().URL())
	b.await(`getComputedStyle(document.body).colorScheme == "dark"`)
	w.ok("PUT", "/api/settings/general", object{"theme": "system"})

	b.visit(w.server().URL())
	b.fill("[name=prompt]", "write a.txt hi")
	shoot(b, "launcher")
	b.click("#launcher .primary")
	b.awaitText(".turn[data-state=closed]", "a.txt")
	b.await(`getComputedStyle(document.querySelector(".xterm-rows")).fontSize == "10px"`)
	first := w.newest()
	b.click("#rename")
	b.fill("#dialog [name=name]", "Greeting")
	b.press(kb.Enter)
	b.awaitText(".head h1", "Greeting")
	b.awaitGone("#dialog")
	b.click("#kill")
	b.awaitText("#resume-session", "Resume")
	shoot(b, "ended")
	b.click("#resume-session")
	b.awaitText("#dialog", "opens this agent's session again")
	b.shoot("resume")
	b.click("#dialog .primary")
	b.await(`!location.pathname.endsWith(` + js(first.id) + `)`)
	wantText(t, w.newest().claudeArgs(), "<--resume>")

	b.visit(w.server().URL())
	b.click("[data-preset=nightly-i-fixes-i] button")
	b.awaitText(".head h1", "Nightly")
	w.newest().awaitActivity(models.Idle)
	wantEqual(t, "the preset's arguments", w.newest().claudeArgs(), "<--model><big one>")
}

func TestPhoneIsOfferedPresetsAlone(t *testing.T) {
	w := servedWorld(t)
	network := w.tailnet()
	w.ok("POST", presetsAPI, object{"name": "Checks", "command": "echo checked", "cwd": "~/shop", "env": object{"A": "b"}})
	b := network.pairedTab()
	b.visit(network.url() + "/")
	b.awaitText("#start-presets", "Checks")
	b.awaitGone("#launcher")
	b.shoot("phone-presets")
	b.click("[data-preset=checks] button")
	b.awaitScreen("checked")
	b.awaitGone("#rename, #rerun")
}
