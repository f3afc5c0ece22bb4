package main

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"viewport/models"
)

func (r testRun) steer(mode models.SteerMode, text string) models.Steer {
	r.t.Helper()
	return decode[models.Steer](r.t, r.post("/steers", object{"text": text, "mode": mode}))
}

func (r testRun) steers() []models.Steer {
	r.t.Helper()
	return decode[struct{ Steers []models.Steer }](r.t, r.ok("GET", r.api("/steers"), nil)).Steers
}

// awaitSteer waits until a steer has a state, and a note that holds some text.
func (r testRun) awaitSteer(steer models.Steer, state models.SteerState, note string) (found models.Steer) {
	r.t.Helper()
	defer func() {
		if found.State != state || !strings.Contains(string(found.Note), note) {
			r.t.Logf("steer %d was %s: %s", found.ID, found.State, found.Note)
		}
	}()
	eventually(r.t, fmt.Sprintf("the steer %.40q to be %s with the note %q", steer.Text, state, note), func() bool {
		for _, listed := range r.steers() {
			if listed.ID == steer.ID {
				found = listed
			}
		}
		return found.State == state && strings.Contains(string(found.Note), note)
	})
	return found
}

func (r testRun) deliver(mode models.SteerMode, text string) {
	r.t.Helper()
	r.awaitSteer(r.steer(mode, text), models.SteerDelivered, "")
}

func steerAPI(steer models.Steer, action string) string {
	return fmt.Sprint("/api/steers/", steer.ID, "/", action)
}

func TestSteersArriveInOrderEachAsOnePrompt(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).scripted()
	texts := []string{"say one\r\nshell echo 1 >> order", "shell echo 2 >> order\nends in \\", "!not a shell\nshell echo 3 >> order"}
	for _, text := range texts {
		run.steer(models.SteerAfterTurn, text)
	}
	run.awaitTurn(3)
	wantEqual(t, "the order", run.read("order"), "1\n2\n3\n")
	for i, steer := range run.steers() {
		text := strings.ReplaceAll(texts[i], "\r", "")
		wantEqual(t, "the prompt", run.awaitTurn(i+1).Prompt, text)
		wantEqual(t, "the state", steer.State, models.SteerDelivered)
		wantEqual(t, "the digest", steer.Digest, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
		wantEqual(t, "the device", steer.Device, "api")
	}
}

func TestSteerWaitsForADialogADraftAndAPause(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).scripted()
	run.prompt("ask write asked.txt yes")
	run.awaitActivity(models.Waiting)
	steer := run.steer("", "1")
	run.awaitSteer(steer, models.SteerQueued, "is answered")
	run.steer(models.SteerRaw, "\x1b")
	run.awaitSteer(steer, models.SteerDelivered, "")
	wantEqual(t, "the refused file exists", run.exists("asked.txt"), false)

	run.post("/input", object{"data": "say half a tho"})
	run.awaitOutput("half a tho")
	steer = run.steer(models.SteerInterrupt, "say mine")
	run.awaitSteer(steer, models.SteerQueued, "holds other text")
	run.post("/input", object{"data": "ught\r"})
	run.awaitSteer(steer, models.SteerDelivered, "")
	wantEqual(t, "the draft", run.awaitTurn(3).Prompt, "say half a thought")
	wantEqual(t, "the steer", run.awaitTurn(4).Prompt, "say mine")

	run.post("/pause", nil)
	steer = run.steer("", "say later")
	run.awaitSteer(steer, models.SteerQueued, "paused")
	run.post("/resume", nil)
	run.awaitSteer(steer, models.SteerDelivered, "")
}

func TestSteerModes(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).scripted()
	run.deliver("", "await never")
	later := run.steer(models.SteerAfterTurn, "say later")
	dropped := run.steer(models.SteerAfterTurn, "say dropped")
	run.awaitSteer(later, models.SteerQueued, "turn to end")
	run.ok("POST", steerAPI(dropped, "cancel"), nil)
	wantRefusal(t, run.call("POST", steerAPI(later, "resend"), nil), 409, "under_way")
	run.deliver(models.SteerInterrupt, "say instead")
	wantEqual(t, "the first turn", run.awaitTurn(1).State, models.TurnInterrupted)
	wantEqual(t, "the second prompt", run.awaitTurn(2).Prompt, "say instead")
	wantEqual(t, "the third prompt", run.awaitTurn(3).Prompt, "say later")
	run.awaitSteer(dropped, models.SteerCancelled, "from api")
	wantRefusal(t, run.call("POST", steerAPI(later, "cancel"), nil), 409, "not_queued")

	pasted := run.steer(models.SteerPaste, "say pasted")
	run.awaitSteer(pasted, models.SteerTyped, "No Enter")
	wantEqual(t, "turns", len(run.turns().Turns), 3)
	run.steer(models.SteerRaw, "\r")
	run.awaitSteer(pasted, models.SteerDelivered, "")

	quit := run.steer("", "/exit")
	run.awaitEnd()
	run.awaitSteer(quit, models.SteerTyped, "slash commands")
}

func TestSteerRefusals(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).start("cat")
	refused := func(body object) answer { return run.call("POST", run.api("/steers"), body) }
	wantRefusal(t, refused(object{"text": " \n"}), 400, "no_text")
	wantRefusal(t, refused(object{"text": "a", "mode": "now"}), 400, "bad_mode", "after-turn")
	wantRefusal(t, refused(object{"text": strings.Repeat("a", 256<<10+1)}), 413, "too_large")
	wantRefusal(t, run.call("POST", "/api/runs/none/steers", object{"text": "a"}), 404, "not_found")
	wantRefusal(t, run.call("POST", "/api/steers/7/cancel", nil), 404, "not_found")

	run.post("/pause", nil)
	for range 100 {
		run.steer("", "waits")
	}
	wantRefusal(t, refused(object{"text": "a"}), 429, "queue_full")
	run.post("/kill", nil)
	run.awaitEnd()
	wantRefusal(t, refused(object{"text": "too late"}), 409, "not_active", "copy")
	steers := decode[struct{ Steers []models.Steer }](t, run.ok("GET", run.api("/steers?cursor=99"), nil)).Steers
	wantEqual(t, "the last queued", fmt.Sprint(steers[0].State, " ", steers[0].Stranded, " ", steers[0].Note), "cancelled true The run ended first.")
	wantEqual(t, "the late one", fmt.Sprint(steers[1].Text, " ", steers[1].Stranded), "too late true")
}

// fakeInputBox is a program that the scripted agent's adapter reads as being at its input box. Then it runs a script.
func fakeInputBox(w *world, script string) testRun {
	w.write("scripted-agent", `stty raw -echo
draw() { printf '\033[?2004h\033[2J\033[H────\r\n❯ %s\r\n────\r\n' "$1"; }
draw ""
`+script)
	run := w.detach("--", "sh", "scripted-agent")
	run.awaitOutput("❯")
	return run
}

func TestEnterIsNotPressedOnADialogThatFollowsThePaste(t *testing.T) {
	t.Parallel()
	run := fakeInputBox(servedWorld(t), `head -c 15 >/dev/null
printf '\033[2J\033[H────\r\n Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No\r\n\r\n esc to cancel\r\n'
head -c 1 > pressed; echo over`)
	steer := run.awaitSteer(run.steer("", "hi"), models.SteerUnconfirmed, "Enter was not pressed")
	wantEqual(t, "stranded", steer.Stranded, true)
	run.post("/input", object{"data": "2"})
	run.awaitEnd()
	wantEqual(t, "the first key that the dialog got", run.read("pressed"), "2")
}

func TestQueuedSteerSurvivesACrashAndATypedOneIsNotRepeated(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	// It never shows the first paste, so that one is still being typed at the crash.
	run := fakeInputBox(w, `head -c 16 > got; echo pasted; head -c 16 >> got; draw two; head -c 1 >> got; draw ""; cat`)
	first, second := run.steer("", "one"), run.steer("", "two")
	run.awaitOutput("pasted")
	w.viewport(w.crash())
	run.awaitSteer(first, models.SteerUnconfirmed, "not reported")
	eventually(t, "the second steer's Enter", func() bool { return strings.HasSuffix(run.read("got"), "\r") })
	wantEqual(t, "what was typed", run.read("got"), "\x1b[200~one \x1b[201~\x1b[200~two \x1b[201~\r")
	run.awaitSteer(second, models.SteerTyped, "")
}

func TestSteersReachAnAgentWithNoTerminalThroughItsStopHook(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	agent := w.command(binary, "run", "--", binary, "scripted-agent", "-p", "await go")
	must(t, agent.Start())
	eventually(t, "the agent to work", func() bool { return strings.Contains(w.ok("GET", "/api/runs", nil), `"working"`) })
	run := w.newest()
	wantRefusal(t, run.call("POST", run.api("/steers"), object{"text": "a", "mode": "paste"}), 409, "no_terminal")
	first, second := run.steer("", "write a.txt a"), run.steer(models.SteerAfterTurn, "write b.txt b")
	run.awaitSteer(first, models.SteerQueued, "stop hook")
	w.write("go", "")
	must(t, agent.Wait())
	wantEqual(t, "by hook", run.awaitSteer(second, models.SteerTyped, "went on").ByHook, true)
	wantEqual(t, "the second turn", run.awaitTurn(2).Prompt+": "+filesOf(run.awaitTurn(2)), "write a.txt a: added write a.txt")
	wantEqual(t, "the third turn", filesOf(run.awaitTurn(3)), "added write b.txt")
}

func TestSteerCutsAShellsTurnOnlyWhereSomethingChanged(t *testing.T) {
	t.Parallel()
	run := servedWorld(t).start("sh")
	for i, command := range []string{"true", "echo a > a.txt", "true", "true", "echo b > b.txt"} {
		run.awaitSteer(run.steer("", fmt.Sprintf("%s; echo done$((%d))", command, i)), models.SteerTyped, "no hook")
		run.awaitOutput(fmt.Sprint("done", i))
	}
	run.steer("", "echo asleep$((1)); sleep 600")
	run.awaitOutput("asleep1")
	run.steer(models.SteerInterrupt, "exit 7")
	wantEqual(t, "the exit code", *run.awaitEnd().ExitCode, 7)
	var cards []string
	for _, turn := range run.turns().Turns {
		cards = append(cards, strings.Split(turn.Prompt, ";")[0]+": "+filesOf(turn))
	}
	wantEqual(t, "the cards", strings.Join(cards, " | "), "echo a > a.txt: added unknown a.txt | echo b > b.txt: added unknown b.txt | exit 7: ")
}

func TestReasonIsSteeredToAnAgentAndKeptFromAShell(t *testing.T) {
	t.Parallel()
	w := servedWorld(t)
	reject := func(run testRun, turn models.Turn) models.Steer {
		w.ok("POST", fmt.Sprint("/api/turns/", turn.ID, "/reject"), object{"digest": turn.Digest, "reason": "touch ran"})
		steers := run.steers()
		wantText(t, steers[len(steers)-1].Text, "touch ran")
		return steers[len(steers)-1]
	}
	run := w.scripted()
	run.awaitSteer(reject(run, run.turn("write a.txt a")), models.SteerDelivered, "")

	shell := w.start("echo c > c.txt; echo started; cat")
	shell.awaitOutput("started")
	kept := shell.awaitSteer(reject(shell, decode[models.Turn](t, shell.post("/turns", nil))), models.SteerCancelled, "a shell would run")
	w.ok("POST", steerAPI(kept, "resend"), nil)
	shell.awaitOutput("touch ran")
	wantEqual(t, "still stranded", shell.steers()[0].Stranded, false)
}

func TestSteerBox(t *testing.T) {
	run := servedWorld(t).scripted()
	b := run.browse()
	send := func(mode models.SteerMode, text string) {
		b.fill("#composer textarea", text)
		eval[string](b, `document.querySelector("#steer-mode").value = `+js(mode))
		b.click("#composer .end")
		b.await(`document.querySelector("#composer textarea").value == ""`)
	}
	send(models.SteerSend, "say Looking at the checkout.\nawait never")
	b.awaitText("#receipt", "Delivered")
	send(models.SteerAfterTurn, "After the migration, add a test for <b>two</b> retries.\nKeep the response body unchanged.")
	b.awaitText("#steers li", "Waits for the turn to end.")
	send(models.SteerAfterTurn, "Never mind this one.")
	b.awaitText("#steers li", "Never mind")
	b.shoot("steer-light")
	b.click("#steers li:last-child .cancel")
	b.await(`document.querySelectorAll("#steers li").length == 1`)
	wantEqual(t, "the mode", eval[string](b, `document.querySelector("#steer-mode").value`), "after-turn")

	b.setScheme("dark")
	b.click("#steer-history summary")
	b.awaitText("#steer-past", "Cancelled from desktop.")
	b.shoot("steer-history")
	b.click("#steer-past [data-state=cancelled] .resend")
	b.awaitText("#steers li", "Never mind")
	b.asPhone()
	b.shoot("steer-phone-history")
	b.click("#steer-history summary")
	b.shoot("steer-phone")

	run.post("/kill", nil)
	b.awaitGone("#composer")
	b.awaitText("#steers li", "The run ended first.")
	wantText(t, b.texts("#steers .prose")[0], "<b>two</b> retries.\nKeep")
	b.setScheme("light")
	b.shoot("steer-ended")
	b.click("#steers [data-copy]")
	b.await(`document.querySelector("#steers [data-copied=Copied]") != null`)
	b.click("#steers .dismiss")
	b.await(`document.querySelectorAll("#steers li").length == 1`)
}
