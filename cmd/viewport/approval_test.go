package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"viewport/models"
)

func (w *world) pendingApprovals() []models.Approval {
	w.t.Helper()
	return decode[struct{ Approvals []models.Approval }](w.t, w.ok("GET", "/api/approvals", nil)).Approvals
}

// awaitApproval waits for a pending approval whose subject holds some text.
func (w *world) awaitApproval(subject string) (found models.Approval) {
	w.t.Helper()
	eventually(w.t, "an approval for "+subject, func() bool {
		for _, found = range w.pendingApprovals() {
			if strings.Contains(found.Subject, subject) {
				return true
			}
		}
		return false
	})
	return found
}

func approvalPath(approval models.Approval) string { return fmt.Sprint("/api/approvals/", approval.ID) }

func (w *world) approvalNow(approval models.Approval) models.Approval {
	w.t.Helper()
	return decode[models.Approval](w.t, w.ok("GET", approvalPath(approval), nil))
}

func (w *world) awaitApprovalState(approval models.Approval, want models.ApprovalState) {
	w.t.Helper()
	eventually(w.t, "the approval to be settled", func() bool { return w.approvalNow(approval).State != models.ApprovalPending })
	wantEqual(w.t, "the approval's state", w.approvalNow(approval).State, want)
}

// tryRuling answers an approval. More is pairs of a field and its value.
func (w *world) tryRuling(approval models.Approval, decision string, more ...any) answer {
	w.t.Helper()
	body := object{"decision": decision, "digest": approval.Digest}
	for i := 0; i < len(more); i += 2 {
		body[more[i].(string)] = more[i+1]
	}
	return w.call("POST", approvalPath(approval), body)
}

func (w *world) ruleOn(approval models.Approval, decision string, more ...any) {
	w.t.Helper()
	if got := w.tryRuling(approval, decision, more...); got.status != http.StatusOK {
		w.t.Fatalf("%s: %d %s", decision, got.status, got.body)
	}
}

// rulings lists the run's record of decisions as "action by device".
func (r testRun) rulings() string {
	r.t.Helper()
	db, err := models.Open(r.data.Join("viewport.sqlite"))
	must(r.t, err)
	defer db.Close()
	decisions, err := db.Decisions(r.id, 0, 100)
	must(r.t, err)
	var lines []string
	for _, decision := range decisions {
		if decision.ApprovalID == nil || decision.Digest == "" || decision.At.IsZero() {
			r.t.Errorf("the record is not whole: %+v", decision)
		}
		lines = append(lines, fmt.Sprint(decision.Action, " by ", decision.Device))
	}
	return strings.Join(lines, ", ")
}

func TestApprovalIsAllowedDeniedEditedOrAllowedForTheSession(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.prompt("shell touch unasked", "ask shell touch allowed", "ask shell touch denied", "ask shell touch proposed",
		"ask write a.txt one", "ask write b.txt two", "question 'Which colour?' Red Blue")

	first := w.awaitApproval("touch allowed")
	wantEqual(t, "activity", run.get().Activity, models.Waiting)
	wantEqual(t, "the tool", first.Tool, "Bash")
	wantEqual(t, "the input", string(first.Input), `{"command":"touch allowed"}`)
	wantRefusal(t, w.tryRuling(first, "maybe"), 400, "bad_decision")
	wantRefusal(t, w.tryRuling(first, "allow", "digest", ""), 400, "no_digest")
	wantRefusal(t, w.tryRuling(first, "allow", "digest", "0"), 409, "stale")
	wantRefusal(t, w.tryRuling(first, "allow", "input", "rm"), 400, "bad_edit")
	wantRefusal(t, w.tryRuling(models.Approval{ID: 99, Digest: "0"}, "allow"), 404, "not_found")
	w.ruleOn(first, "allow")
	wantRefusal(t, w.tryRuling(first, "deny"), 409, "decided", "allowed")

	w.ruleOn(w.awaitApproval("touch denied"), "deny", "reason", "not on a Friday")
	run.awaitOutput("not on a Friday")
	wantText(t, w.cardText(run.turns().Turns[0]), "touch denied denied")
	w.ruleOn(w.awaitApproval("touch proposed"), "allow", "input", object{"command": "touch edited"})
	write := w.awaitApproval("a.txt")
	wantEqual(t, "the diff", fmt.Sprint(write.Detail.Files), "[{a.txt added false 1 0 [{1 add 1 one}]}]")
	w.ruleOn(write, "allow", "forSession", true)
	question := w.awaitApproval("Which colour?")
	wantRefusal(t, w.tryRuling(question, "allow"), 400, "no_answer")
	w.ruleOn(question, "allow", "answers", [][]string{{"Teal"}})
	run.awaitOutput("Answered: Teal")

	run.awaitActivity(models.Idle)
	wantEqual(t, "files", w.sh("echo *"), "README.md a.txt allowed b.txt edited unasked\n")
	wantEqual(t, "the record", run.rulings(), "allow by api, deny by api, edit by api, allow-session by api, answer by api")
}

func TestApprovalAnsweredInTheTerminalClears(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted()
	run.prompt("ask shell touch began; until test -e go; do sleep 0.05; done", "ask shell touch refused")
	slow := w.awaitApproval("touch began")
	run.awaitOutput("Do you want to proceed?")
	run.post("/input", object{"data": "1"})
	w.awaitApprovalState(slow, models.ApprovalElsewhere)
	run.awaitActivity(models.Working)
	wantRefusal(t, w.tryRuling(slow, "deny"), 409, "decided", "terminal")

	w.write("go", "")
	refused := w.awaitApproval("touch refused")
	eventually(t, "the second dialog", func() bool { return strings.Contains(run.transcript(), "Bash(touch refused)") })
	run.post("/key", object{"key": "esc"})
	w.awaitApprovalState(refused, models.ApprovalElsewhere)
	run.awaitActivity(models.Idle)
	wantEqual(t, "the record", run.rulings(), "")
}

func TestApprovalTakesOneOfManyDecisionsAtOnce(t *testing.T) {
	w := servedWorld(t)
	run := w.scripted("--review")
	run.prompt("shell echo ran >> log")
	approval := w.awaitApproval("echo ran")
	decisions := []string{"allow", "deny", "allow", "deny", "allow", "deny"}
	answers := make([]answer, len(decisions))
	var devices sync.WaitGroup
	for i, decision := range decisions {
		devices.Go(func() { answers[i] = w.tryRuling(approval, decision) })
	}
	devices.Wait()
	var won []string
	for i, got := range answers {
		if got.status == http.StatusOK {
			won = append(won, decisions[i])
		} else {
			wantRefusal(t, got, 409, "decided")
		}
	}
	run.awaitTurn(1)
	wantEqual(t, "the record", run.rulings(), strings.Join(won, "+")+" by api")
	wantEqual(t, "the command ran", w.exists("log"), won[0] == "allow")
}

func TestApprovalOutlivesTheServer(t *testing.T) {
	w := servedWorld(t)
	asking, reviewed := w.scripted(), w.scripted("--review")
	asking.prompt("ask shell touch asked")
	reviewed.prompt("await down", "shell touch late")
	asked := w.awaitApproval("touch asked")
	reviewed.awaitActivity(models.Working)
	port := w.crash()
	w.write("down", "")
	w.viewport(port)
	late := w.awaitApproval("touch late")
	w.viewport(w.crash())

	wantEqual(t, "a tool ran unasked", w.exists("asked") || w.exists("late"), false)
	wantEqual(t, "activity", reviewed.get().Activity, models.Waiting)
	w.ruleOn(asked, "allow")
	w.ruleOn(late, "allow")
	eventually(t, "both commands", func() bool { return w.exists("asked") && w.exists("late") })
}

func TestApprovalStoredJustBeforeACrashIsDelivered(t *testing.T) {
	w := servedWorld(t)
	w.scripted("--review").prompt("shell touch stored")
	id := w.awaitApproval("touch stored").ID
	port := w.crash()
	db, err := models.Open(w.data.Join("viewport.sqlite"))
	must(t, err)
	heads, err := db.PendingApprovalHeads()
	must(t, err)
	if len(heads) != 1 || heads[0].ID != id || heads[0].CreatedAt.IsZero() || heads[0].Input != nil {
		t.Errorf("the heads of what waits: %+v", heads)
	}
	approval, err := db.Approval(id)
	must(t, err)
	approval.State, approval.Reply = models.ApprovalAllowed, []byte(`{"hookSpecificOutput":{"permissionDecision":"allow"}}`)
	must(t, errors.Join(db.SaveApproval(approval), db.Close()))
	w.viewport(port)
	eventually(t, "the command", func() bool { return w.exists("stored") })
}

func TestApprovalIsNotTheAgentsToAnswer(t *testing.T) {
	needCurl(t)
	w := servedWorld(t)
	w.write("answer.sh", `until test -s ruling; do sleep 0.05; done
		ask() { curl -s -o /dev/null -w '%{http_code} ' -d @ruling "$@" "$VIEWPORT_URL/api/approvals/2"; }
		{ ask; ask -H "Authorization: Bearer $VIEWPORT_RUN_TOKEN"; } > tried; mv tried statuses`)
	run := w.scripted("--review")
	run.prompt("shell sh answer.sh >/dev/null 2>&1 &", "shell touch own")
	w.ruleOn(w.awaitApproval("answer.sh"), "allow")
	own := w.awaitApproval("touch own")
	wantEqual(t, "its id", own.ID, 2)
	w.write("ruling", js(object{"decision": "allow", "digest": own.Digest}))
	eventually(t, "the agent's tries", func() bool { return w.exists("statuses") })
	wantEqual(t, "the statuses", w.read("statuses"), "403 403 ")
	wantEqual(t, "the state", w.approvalNow(own).State, models.ApprovalPending)
}
