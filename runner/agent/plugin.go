package agent

import (
	"encoding/json"
	"path/filepath"

	"viewport/static/plugins"
)

// withPlugin writes an agent's plugin for this launch, and returns the path of its script.
func (l Launch) withPlugin(name string) (Launch, string, error) {
	if err := l.check(); err != nil {
		return l, "", err
	}
	folder, err := plugins.Write(filepath.Join(l.Dir, "plugins"), name, l.Hook)
	// The first variable silences every other copy. The second may be left from an agent that started this run.
	return l.withEnv("VIEWPORT_PLUGIN", folder).withEnv("VIEWPORT_PLUGIN_PID", ""), filepath.Join(folder, "viewport.js"), err
}

// pluginPayload is what the reports of Viewport's own plugins have in common.
type pluginPayload struct {
	payload
	TurnID   string `json:"turn_id"`
	Failed   bool   `json:"failed"`
	ExitCode *int   `json:"exit_code"`
}

// decodeEvent is that of payload, with what plugins add.
func (p *pluginPayload) decodeEvent(data []byte, whole any, kindOf func(hook string) Kind) (Event, error) {
	ev, err := p.payload.decodeEvent(data, whole, kindOf)
	ev.TurnID = p.TurnID
	if ev.Kind == Stop && ev.SubagentID != "" {
		ev.Kind = SubagentStop
	}
	if ev.Kind == ToolResult {
		ev.Tool.Outcome = &Outcome{ExitCode: p.ExitCode, Failed: p.Failed || p.ExitCode != nil && *p.ExitCode != 0}
	}
	return ev, err
}

// pluginReply is the Answer of static/plugins/bridge.js.
type pluginReply struct {
	Decision   Decision        `json:"decision,omitempty"`
	Reason     string          `json:"reason,omitempty"`
	Input      json.RawMessage `json:"input,omitempty"`
	ForSession bool            `json:"forSession,omitempty"`
	Context    string          `json:"context,omitempty"`
	Prompt     string          `json:"prompt,omitempty"`
	Offer      *offer          `json:"offer,omitempty"`
}

func pluginReplyTo(ev Event, a Answer) pluginReply {
	switch {
	case a.Decision == Deny:
		return pluginReply{Decision: Deny, Reason: a.denial()}
	case ev.Kind == Permission && a.Input != nil:
		return pluginReply{} // allowing would run the call unedited
	}
	return pluginReply{Decision: a.Decision, Input: a.Input, ForSession: a.ForSession, Context: a.Context, Prompt: a.Continue}
}

// tokens are a model call's figures as Pi and OpenCode give them: zeros stand for what they do not know.
type tokens struct {
	input, output, cacheRead, cacheWrite int64
	cost                                 float64
}

func (t tokens) fill(call ModelCall) []ModelCall {
	if call.State != CallStarted && t.input+t.output+t.cacheRead+t.cacheWrite > 0 {
		call.Input, call.Output, call.CacheRead, call.CacheWrite = &t.input, &t.output, &t.cacheRead, &t.cacheWrite
		if t.cost > 0 {
			call.Cost = &t.cost
		}
	}
	return []ModelCall{call}
}

// as returns the tool with another input, for code that knows another agent's form of it.
func (t Tool) as(input any) Tool {
	t.Input = encode(input)
	return t
}
