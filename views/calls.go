package views

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"viewport/models"
	"viewport/runner/usage"
)

// CallStep is half of how many calls a turn lists at once.
const CallStep = 50

// Calls is a run's usage and a stretch of its turns' calls.
type Calls struct {
	Run        *models.Run
	Ledger     *usage.Ledger
	Usage      usage.Statement
	Turns      []usage.TurnCalls // newest first
	Earlier    int               // the newest turn that is not shown, or 0
	Turn, From string            // as the address has them
}

func (c Calls) url() string { return "/runs/" + c.Run.ID + "/calls" }

func (c Calls) stretchURL(turn, from int) string {
	return fmt.Sprintf("%s?turn=%d&from=%d", c.url(), turn, max(0, from))
}

// branch is a call with those of the subagent that it started, or a subagent whose start is not in sight.
type branch struct {
	models.Call
	subagent models.Optional
	children []*branch
}

func nest(calls []models.Call) []*branch {
	root := &branch{}
	owners := map[models.Optional]*branch{"": root}
	for _, call := range calls {
		b := &branch{Call: call}
		if call.Model != nil {
			b.subagent = call.Model.Subagent
		} else {
			b.subagent = call.Tool.Subagent
		}
		if owners[b.subagent] == nil {
			owners[b.subagent] = &branch{subagent: b.subagent}
			root.children = append(root.children, owners[b.subagent])
		}
		owners[b.subagent].children = append(owners[b.subagent].children, b)
		if call.Tool != nil && call.Tool.Starts != "" {
			owners[call.Tool.Starts] = b
		}
	}
	return root.children
}

func useState(use *models.ToolUse) runState {
	if use.Outcome == models.CallDone && use.ExitCode == nil {
		return runState{icon: "check", label: "done", tone: "muted"}
	}
	return callState(models.ToolCall{Outcome: use.Outcome, ExitCode: use.ExitCode})
}

func took(ms *int64) string {
	switch {
	case ms == nil:
		return ""
	case *ms < 1000:
		return fmt.Sprint(*ms, "ms")
	}
	return span(time.Duration(*ms) * time.Millisecond)
}

// member is a part of a tool's input or result. Text is shown as it reads, without JSON's escapes.
type member struct{ name, text string }

func membersOf(text models.Optional) (members []member) {
	const maxMembers = 40
	decoder := json.NewDecoder(bytes.NewReader([]byte(text)))
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid([]byte(text)) {
		return []member{{text: string(text)}}
	}
	for decoder.More() {
		var value json.RawMessage
		name, _ := decoder.Token() // the whole is valid
		_ = decoder.Decode(&value)
		m := member{fmt.Sprint(name), string(value)}
		_ = json.Unmarshal(value, &m.text) // any other value stays as it was written
		if members = append(members, m); len(members) > maxMembers {
			return []member{{text: string(text)}}
		}
	}
	return members
}
