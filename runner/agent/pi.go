package agent

import (
	"cmp"
	"strings"
)

// pi is the adapter for Pi, which reports through the extension in static/plugins/pi.
type pi struct{ defaults }

func (pi) ID() string   { return "pi" }
func (pi) Name() string { return "Pi" }

func (pi) Traits() Traits {
	return Traits{AllowSkipsDialog: true, ReportsInterrupts: true, InterruptKeys: keyEscape, ClearDraftKeys: keyCtrlC}
}

func (pi) isSession(args []string) bool {
	return runs(args, "pi") && grammar{
		exits: "-h --help -v --version --export --list-models",
		valued: `--api-key --append-system-prompt -e --extension -xt --exclude-tools --fork --mode --model --models -n --name
			--prompt-template --provider --session --session-dir --session-id --skill --system-prompt --theme --thinking
			-t --tools --tui-mode --use-theme`,
		commands: "auth config install list mcp remove uninstall update",
	}.isSession(args)
}

// Launch names the extension with -e, which holds even under --no-extensions.
func (p pi) Launch(l Launch) (Launch, error) {
	l, script, err := l.withPlugin(p.ID())
	if err != nil {
		return l, err
	}
	return l.withFlags("-e", script), nil
}

// Type hides a leading !. Pi would trim a space before it, and run the rest in a shell.
func (p pi) Type(text string) []Keystroke {
	if strings.HasPrefix(typeable(text), " !") {
		text = zeroWidthSpace + strings.TrimSpace(text)
	}
	return p.defaults.Type(text)
}

type piPayload struct {
	pluginPayload
	CallID  string   `json:"call_id"`
	Aborted bool     `json:"aborted"`
	Choice  string   `json:"choice"`
	Texts   []string `json:"texts"`
	Entry   struct {
		Role, Model, ResponseModel, StopReason, ErrorMessage string

		Content []struct{ Text string }
		Usage   struct {
			Input, Output, CacheRead, CacheWrite int64
			Cost                                 struct{ Total float64 }
		}
	} `json:"message"`
}

func (p *piPayload) kind(hook string) Kind {
	switch {
	case hook == "message_end" && p.Entry.Role == "user":
		return Prompt
	case hook == "agent_settled" && p.Aborted:
		return Interrupt
	}
	return cmp.Or(map[string]Kind{
		"session_start": SessionStart, "session_shutdown": SessionEnd, "agent_settled": Stop,
		"tool_call": ToolCall, "tool_result": ToolResult, "review_offer": Offer, "review_answer": Verdict,
	}[hook], Other)
}

func (pi) Parse(data []byte) (Event, error) {
	var p piPayload
	ev, err := p.decodeEvent(data, &p, p.kind)
	if err != nil {
		return ev, err
	}
	if ev.Tool != nil {
		describePiTool(ev.Tool)
	}
	switch {
	case ev.Kind == Prompt:
		ev.Prompt = strings.TrimPrefix(p.text(), zeroWidthSpace)
	case ev.Kind == Stop && p.Entry.StopReason == "error":
		ev.Failure = cmp.Or(p.Entry.ErrorMessage, "unknown")
	case ev.Kind == Stop:
		ev.Message = p.text()
	case ev.Kind == Verdict:
		ev.Verdict = piVerdict(*ev.Tool, p.Choice, p.Texts)
	case p.CallID != "":
		ev.Usage = p.usage()
	}
	return ev, nil
}

func (p *piPayload) text() string {
	var parts []string
	for _, part := range p.Entry.Content {
		parts = append(parts, part.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

func (p *piPayload) usage() []ModelCall {
	call := ModelCall{ID: p.CallID, Model: cmp.Or(p.Entry.ResponseModel, p.Entry.Model), State: CallDone, Subagent: p.AgentID}
	if p.Hook == "message_start" {
		call.State = CallStarted
	} else if among(p.Entry.StopReason, "error aborted") {
		call.State = CallFailed
	}
	used := p.Entry.Usage
	return tokens{used.Input, used.Output, used.CacheRead, used.CacheWrite, used.Cost.Total}.fill(call)
}

func (pi) Answer(ev Event, a Answer) []byte {
	if ev.Kind == Offer {
		return encode(pluginReply{Offer: piOffer(*ev.Tool)})
	}
	return encode(pluginReplyTo(ev, a))
}
