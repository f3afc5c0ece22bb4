package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/arch"
)

func reviewOf(turn *models.Turn) runState {
	_, undone := turn.Undoable()
	extent := "partly undone"
	if undone == 0 {
		extent = "not undone"
	} else if undone == len(turn.Files) {
		extent = "undone"
	}
	switch {
	case turn.State == models.TurnOpen:
		return runState{icon: "work", label: "In progress", tone: "muted"}
	case turn.Review == models.Pending:
		return runState{label: "Awaiting review", tone: "accent"}
	case turn.Review == models.Approved:
		return runState{icon: "check", label: "Approved", tone: "muted"}
	case turn.Review == models.Undone:
		return runState{icon: "undo", label: capitalise(extent), tone: "muted"}
	case turn.Review == models.Rejected && undone == len(turn.Files):
		return runState{icon: "undo", label: "Rejected and undone", tone: "muted"}
	case turn.Review == models.Rejected:
		return runState{icon: "x", label: "Rejected, " + extent, tone: "warn"}
	case turn.Unavailable != "":
		return runState{icon: "warn", label: "Changes not known", tone: "warn"}
	case turn.Origin == models.Between:
		return runState{}
	case turn.OmittedCount > 0:
		return runState{icon: "warn", label: "No changes seen", tone: "muted"}
	}
	return runState{label: "No changes", tone: "muted"}
}

// gist says in a line what a turn was for.
func gist(turn *models.Turn) string {
	switch turn.Origin {
	case models.Between:
		return cmp.Or(turn.Message, count(turn.FileCount, "file")+" changed while the agent was not at work.")
	case models.FromFollowUp:
		return cmp.Or(turn.Prompt, "A follow-up: the agent or a subagent went on working with no new prompt.")
	}
	return turn.Prompt
}

func turnSize(turn *models.Turn) string {
	var parts []string
	if turn.Unavailable == "" && turn.FileCount > 0 {
		parts = append(parts, count(turn.FileCount, "file"))
	}
	if turn.CompletedAt != nil && turn.Origin != models.Between {
		parts = append(parts, span(turn.CompletedAt.Sub(turn.StartedAt)))
	}
	return strings.Join(parts, " · ")
}

type layerShare struct {
	name  string
	files int
}

func layerShares(turn *models.Turn) (shares []layerShare) {
	files := map[string]int{}
	for i := range turn.Files {
		files[turn.Files[i].Layer]++
	}
	for _, name := range arch.Names() {
		if files[name] > 0 {
			shares = append(shares, layerShare{name, files[name]})
		}
	}
	return shares
}

func commandsOf(turn *models.Turn) []models.ToolCall {
	return slices.DeleteFunc(slices.Clone(turn.Calls), func(call models.ToolCall) bool { return call.Command == "" })
}

// callState gives an exit code only where the agent reported one.
func callState(call models.ToolCall) runState {
	switch {
	case call.Outcome == models.CallRunning:
		return runState{icon: "work", label: "no result yet", tone: "muted"} // it may be waiting for permission
	case call.Outcome == models.CallDenied:
		return runState{icon: "x", label: "denied", tone: "warn"}
	case call.Outcome == models.CallInterrupted:
		return runState{icon: "x", label: "interrupted", tone: "warn"}
	case call.Outcome == models.CallUnreported:
		return runState{icon: "idle", label: "no result", tone: "muted"}
	case call.ExitCode != nil && *call.ExitCode != 0:
		return runState{icon: "x", label: fmt.Sprint("exit ", *call.ExitCode), tone: "bad"}
	case call.Outcome == models.CallFailed:
		return runState{icon: "x", label: "failed", tone: "bad"}
	case call.ExitCode != nil:
		return runState{icon: "check", label: "exit 0", tone: "good"}
	}
	return runState{icon: "idle", label: "no exit code", tone: "muted"}
}

// standingOf says how a file's change has fared, or nothing if it is as the turn left it.
func standingOf(turn *models.Turn, file *models.TurnFile) string {
	switch {
	case file.Undone && (file.Disk == "" || file.Disk == models.DiskBefore):
		return "undone"
	case file.Undone:
		return "undone, then changed"
	case file.Disk == models.DiskBefore:
		return "reverted since"
	case file.Disk == models.DiskOther:
		return "changed since"
	case !file.Restorable() && turn.Origin != models.Between:
		return "cannot be undone"
	}
	return ""
}

// onDisk says whether the edits of a turn that was rejected, or undone in any part, remain.
func onDisk(turn *models.Turn) string {
	_, undone := turn.Undoable()
	if undone == 0 && turn.Review != models.Rejected {
		return ""
	}
	found, all := map[models.Disk]int{}, len(turn.Files)
	for i := range turn.Files {
		found[turn.Files[i].Disk]++
	}
	switch {
	case found[""] > 0:
		return fmt.Sprintf("Undone: %d of %s.", undone, count(all, "file"))
	case found[models.DiskAfter] == all:
		return "The edits are still on disk."
	case found[models.DiskBefore] == all:
		return "The edits are no longer on disk."
	}
	text := fmt.Sprintf("Undone: %d of %s. Still on disk: %d.", undone, count(all, "file"), found[models.DiskAfter])
	if other := found[models.DiskOther]; other > 0 {
		text += fmt.Sprintf(" Changed since: %d.", other)
	}
	return text
}
