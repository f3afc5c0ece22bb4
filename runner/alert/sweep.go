package alert

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/config"
)

// attachedCheck is how often a terminal that shows a command at work is seen to be still there.
const attachedCheck = 2 * time.Second

// sweep raises the alerts that are due, and notes when the next one will be.
func (a *Alerts) sweep() error {
	a.due = time.Time{}
	settings, _ := a.settings() // the settings page shows what is wrong with them
	active, err := a.runs.DB.ActiveRuns()
	if err != nil {
		return err
	}
	runs, working := map[string]*models.Run{}, false
	for i := range active {
		run := &active[i]
		runs[run.ID] = run
		working = working || run.Status == models.Running && (run.Activity == models.Working || run.Activity == models.Waiting)
		if a.runs.Attached(run.ID) {
			a.attached[run.ID] = true
		} else if a.attached[run.ID] && a.stillActive(run.ID) {
			delete(a.attached, run.ID) // it left, and not because the run has just ended
		}
		if a.attached[run.ID] && (run.Activity == "" || run.Activity == models.Working) {
			a.wakeAt(time.Now().Add(attachedCheck))
		}
	}
	a.keepAwake(working && settings.Alerts.KeepAwake)
	return errors.Join(a.tellApprovals(settings, runs), a.tellTurns(settings, runs), a.tellEnds(settings))
}

func (a *Alerts) wakeAt(at time.Time) {
	if a.due.IsZero() || at.Before(a.due) {
		a.due = at
	}
}

// reached reports whether a time has come. If not, there will be a sweep when it does.
func (a *Alerts) reached(at time.Time) bool {
	if time.Now().Before(at) {
		a.wakeAt(at)
		return false
	}
	return true
}

func (a *Alerts) tellApprovals(settings *config.Config, runs map[string]*models.Run) error {
	waits, err := a.runs.DB.UnalertedApprovals()
	told := map[string]bool{}
	for _, wait := range waits {
		run := runs[wait.RunID]
		if run == nil || told[run.ID] || !a.reached(wait.Since.Add(settings.Alerts.Delay())) {
			continue
		}
		if err := a.runs.DB.MarkApprovalsAlerted(run.ID); err != nil {
			return err
		}
		told[run.ID] = true
		a.send(settings, about(run, "waiting", "It is waiting for your answer.", "/runs/"+run.ID+"?tab=changes"))
	}
	return err
}

func (a *Alerts) tellTurns(settings *config.Config, runs map[string]*models.Run) error {
	if settings.Alerts.NoTurns {
		return nil
	}
	waits, err := a.runs.DB.UnalertedTurns()
	for _, wait := range waits {
		run := runs[wait.RunID]
		if run == nil || !a.reached(wait.Since.Add(settings.Alerts.Delay())) {
			continue
		}
		if err := a.runs.DB.MarkTurnAlerted(wait.ID); err != nil {
			return err
		}
		a.send(settings, about(run, "turn", "It has ended its turn and is waiting for you.", fmt.Sprint("/turns/", wait.ID)))
	}
	return err
}

func about(run *models.Run, event, text, path string) message {
	who := "A command"
	if adapter, ok := agent.ByID(string(run.Agent)); ok {
		who = adapter.Name()
	}
	folder := strings.Join(strings.Fields(strings.ToValidUTF8(filepath.Base(run.Project()), "?")), " ")
	return message{Event: event, RunID: run.ID, Title: who + " in " + folder, Text: text, path: path}
}

func (a *Alerts) stillActive(id string) bool {
	run, err := a.runs.DB.Run(id)
	return err == nil && run.Active()
}
