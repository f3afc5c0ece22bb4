package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"
)

type claudePayload struct {
	payload
	PromptID    string   `json:"prompt_id"`
	DurationMS  float64  `json:"duration_ms"`
	Error       string   `json:"error"`
	IsInterrupt bool     `json:"is_interrupt"`
	Suggestions []object `json:"permission_suggestions"`
	Tasks       []struct {
		ID, Type, Status string
	} `json:"background_tasks"`
}

func (claude) Parse(data []byte) (Event, error) {
	var p claudePayload
	ev, err := p.decodeEvent(data, &p, hookKind)
	if err != nil {
		return ev, err
	}
	ev.TurnID = p.PromptID
	ev.Synthetic = strings.HasPrefix(ev.Prompt, "<task-notification>")
	ev.Prompt = unwrapPastes(ev.Prompt)
	for _, task := range p.Tasks {
		// A subagent is still listed as running in its own stop.
		ev.Background = ev.Background || task.Type == "subagent" && task.Status == "running" && task.ID != p.AgentID
	}
	if p.Hook == "StopFailure" {
		ev.Failure = cmp.Or(p.Error, "unknown")
	}
	if ev.Tool != nil {
		ev.Tool.describe(claudeToolKind(p.ToolName))
	}
	switch ev.Kind {
	case ToolResult:
		ev.Tool.Outcome = p.outcome(ev.Tool.Kind)
	case Permission:
		offerSessionGrants(ev.Tool, p.Suggestions)
	}
	return ev, nil
}

func claudeToolKind(name string) ToolKind {
	switch name {
	case "Write":
		return Write
	case "Edit", "NotebookEdit":
		return Edit
	case "Bash", "PowerShell", "Monitor":
		return Shell
	case "Read", "Glob", "Grep", "WebFetch", "WebSearch", "ToolSearch", "TodoWrite",
		"TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "EnterPlanMode":
		return Read
	case "AskUserQuestion":
		return Question
	case "ExitPlanMode":
		return Plan
	}
	return OtherTool
}

func unwrapPastes(prompt string) string {
	if !strings.Contains(prompt, "<pasted_content") {
		return prompt
	}
	wrapper := regexp.MustCompile(`<pasted_content( [^>]*)?>\n|\n</pasted_content( [^>]*)?>`)
	return strings.TrimSpace(wrapper.ReplaceAllString(prompt, ""))
}

func (p claudePayload) outcome(kind ToolKind) *Outcome {
	outcome := &Outcome{
		Failed: p.Hook == "PostToolUseFailure", Interrupted: p.IsInterrupt,
		Duration: time.Duration(p.DurationMS * float64(time.Millisecond)),
	}
	if kind != Shell {
		return outcome
	}
	var code int
	if outcome.Failed {
		if _, err := fmt.Sscanf(p.Error, "Exit code %d", &code); err == nil {
			outcome.ExitCode = &code
		}
		return outcome
	}
	var response struct {
		Interrupted bool   `json:"interrupted"`
		TaskID      string `json:"backgroundTaskId"`
		// Set when a status other than 0 counts as success, as grep's 1 does.
		Interpretation string `json:"returnCodeInterpretation"`
	}
	if p.ToolName == "Monitor" || json.Unmarshal(p.ToolResponse, &response) != nil {
		return outcome
	}
	outcome.Interrupted = response.Interrupted
	if !response.Interrupted && response.TaskID == "" && response.Interpretation == "" {
		outcome.ExitCode = &code
	}
	return outcome
}

// offerSessionGrants keeps the suggestions that can be put into words, confined
// to the session: as sent, some would be saved to a settings file.
func offerSessionGrants(tool *Tool, suggestions []object) {
	var grants []object
	var words []string
	for _, suggestion := range suggestions {
		var s struct {
			Type, Mode, Behavior string
			Directories          []string
			Rules                []struct{ ToolName, RuleContent string }
		}
		if json.Unmarshal(encode(suggestion), &s) != nil {
			continue
		}
		switch {
		case s.Type == "setMode" && s.Mode == "acceptEdits":
			words = append(words, "all edits")
		case s.Type == "addDirectories":
			words = append(words, "access to "+strings.Join(s.Directories, ", "))
		case s.Type == "addRules" && s.Behavior == "allow":
			for _, rule := range s.Rules {
				words = append(words, strings.TrimSpace(rule.ToolName+" "+rule.RuleContent))
			}
		default:
			continue
		}
		suggestion["destination"] = encode("session")
		grants = append(grants, suggestion)
	}
	if len(grants) > 0 {
		tool.CanAllowSession, tool.SessionGrant, tool.Grants = true, strings.Join(words, "; "), encode(grants)
	}
}

func (claude) Answer(ev Event, a Answer) []byte {
	// Tools that exist to ask the user take an allow only along with their input.
	if tool := ev.Tool; tool != nil && a.Decision == Allow && a.Input == nil {
		switch {
		case tool.Kind == Plan:
			a.Input = tool.Input
		case tool.Kind == Question && len(a.Choices) == len(tool.Questions):
			answers := map[string]string{}
			for i, query := range tool.Questions {
				answers[query.Text] = strings.Join(a.Choices[i], ", ")
			}
			a.Input, _ = tool.withMembers(object{"answers": encode(answers)}) // without it the dialog stays up
		}
	}
	return encode(replyTo(ev, a))
}
