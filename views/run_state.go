package views

import (
	"cmp"

	"viewport/models"
)

// runState is how a run's status and activity are shown: always a shape and a word.
type runState struct {
	icon, label    string
	tone, iconTone string
}

func stateOf(run *models.Run) runState {
	switch {
	case run.Status == models.Paused:
		return runState{icon: "pause", label: "Paused"}
	case run.Reported():
		return runState{icon: "doc", label: "Reported", iconTone: "muted"}
	case run.Outside() && run.Status == models.Exited:
		return runState{icon: "exit", label: "Ended", iconTone: "muted"}
	case !run.Active():
		state := runState{icon: "exit", label: capitalise(run.Outcome()), iconTone: "muted"}
		if run.Status == models.Failed || run.Status == models.Lost || run.Status == models.Exited && run.ExitCode != nil && *run.ExitCode != 0 {
			state.tone = "bad"
		}
		return state
	case run.Activity == models.Waiting:
		return runState{icon: "need", label: "Needs you", tone: "accent", iconTone: "accent"}
	case run.Activity == models.Idle:
		return runState{icon: "idle", label: "Idle", iconTone: "muted"}
	case run.Activity == models.Working:
		return runState{icon: "work", label: "Working"}
	}
	return runState{icon: "work", label: "Running"}
}

func program(run *models.Run) string { return cmp.Or(string(run.Agent), "command") }

func runAPI(run *models.Run, action string) string { return "/api/runs/" + run.ID + action }
