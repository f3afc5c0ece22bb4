package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tailscale/hujson"
)

// opencode is the adapter for OpenCode, which reports through the plugin in static/plugins/opencode.
type opencode struct{ defaults }

func (opencode) ID() string   { return "opencode" }
func (opencode) Name() string { return "OpenCode" }

func (opencode) Traits() Traits {
	return Traits{
		AnswersPermissionByHook: true, ReportsInterrupts: true,
		// `opencode run` exits at its stop, even with a prompt that it has just accepted.
		IgnoresPromptContext: true, IgnoresContinue: true,
		// It takes two of Esc, spelled out so that they are not read as Alt+Esc.
		InterruptKeys: "\x1b[27u\x1b[27u", ClearDraftKeys: keyCtrlC,
	}
}

func (opencode) isSession(args []string) bool {
	return runs(args, "opencode") && opencodeGrammar(`agent auth completion db debug export github import mcp models
		plug plugin providers session stats uninstall upgrade`).isSession(args)
}

func opencodeGrammar(commands string) grammar {
	return grammar{
		exits:    "-h --help -v --version",
		valued:   "--agent --cors --hostname --log-level --mdns-domain -m --model --port --prompt --replay-limit -s --session",
		commands: commands,
	}
}

// Launch adds the plugin to the inline configuration, which OpenCode merges with the user's files.
func (o opencode) Launch(l Launch) (Launch, error) {
	const variable = "OPENCODE_CONFIG_CONTENT"
	l, script, err := l.withPlugin(o.ID())
	if err != nil {
		return l, err
	}
	attaches := hasFlag(l.Args, "--attach") || !opencodeGrammar("attach").isSession(l.Args)
	if l.Review && (attaches || hasFlag(l.Args, "--pure") || among(strings.ToLower(l.getenv("OPENCODE_PURE")), "1 true")) {
		return l, errors.New("review mode needs Viewport's plugin, which OpenCode does not load with --pure, OPENCODE_PURE or attach")
	}
	var own []json.RawMessage
	var config object
	plain, err := hujson.Standardize([]byte(cmp.Or(strings.TrimSpace(l.getenv(variable)), "{}") + "\n"))
	if err == nil {
		config, err = parseObject(plain)
	}
	if err == nil && config["plugin"] != nil {
		err = json.Unmarshal(config["plugin"], &own)
	}
	if err != nil {
		return l, fmt.Errorf("read %s: %w", variable, err)
	}
	config["plugin"] = encode(append(own, encode((&url.URL{Scheme: "file", Path: script}).String())))
	return l.withEnv(variable, string(encode(config))), nil
}

type opencodePayload struct {
	pluginPayload
	Mode       string   `json:"mode"`
	Server     string   `json:"server_url"`
	Permission string   `json:"permission"`
	Always     []string `json:"always"`
	Parts      []struct {
		Text      string
		Synthetic bool
	} `json:"parts"`
	Error struct {
		Name string
		Data struct{ Message string }
	} `json:"error"`
	Reply struct {
		ID, ModelID string
		Cost        float64
		Error       *struct{}
		Time        struct{ Completed float64 }
		Tokens      struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	} `json:"message"`
}

func (p *opencodePayload) kind(hook string) Kind {
	if hook == "session.idle" && p.Error.Name == "MessageAbortedError" {
		return Interrupt
	}
	return cmp.Or(map[string]Kind{
		"loaded": SessionStart, "chat.message": Prompt, "session.idle": Stop,
		"tool.execute.before": ToolCall, "tool.execute.after": ToolResult, "permission.asked": Permission,
	}[hook], Other)
}

func (opencode) Parse(data []byte) (Event, error) {
	var p opencodePayload
	ev, err := p.decodeEvent(data, &p, p.kind)
	if err != nil {
		return ev, err
	}
	ev.Mode, ev.Server = p.Mode, p.Server
	if ev.Kind == Permission && among(p.Permission, "external_directory doom_loop") {
		ev.Tool.Name = p.Permission + " for " + ev.Tool.Name // this asks for more than the call shows
	}
	if ev.Tool != nil {
		describeOpencodeTool(ev.Tool)
	}
	switch {
	case ev.Kind == Prompt:
		for _, part := range p.Parts {
			if !part.Synthetic { // such as the text of an attached file
				ev.Prompt = strings.TrimSpace(ev.Prompt + "\n" + part.Text)
			}
		}
		ev.Synthetic = ev.Prompt == "" && len(p.Parts) > 0
	case ev.Kind == Stop:
		ev.Failure = cmp.Or(p.Error.Data.Message, p.Error.Name)
	case ev.Kind == Permission && len(p.Always) > 0:
		ev.Tool.CanAllowSession, ev.Tool.SessionGrant = true, p.Permission+" "+strings.Join(p.Always, ", ")
	case p.Reply.ID != "":
		ev.Usage = p.usage()
	}
	return ev, nil
}

func (p *opencodePayload) usage() []ModelCall {
	call := ModelCall{ID: p.Reply.ID, Model: p.Reply.ModelID, State: CallDone, Subagent: p.AgentID}
	if p.Reply.Error != nil {
		call.State = CallFailed
	} else if p.Reply.Time.Completed == 0 {
		call.State = CallStarted
	}
	used := p.Reply.Tokens
	return tokens{used.Input, used.Output + used.Reasoning, used.Cache.Read, used.Cache.Write, p.Reply.Cost}.fill(call)
}

func (opencode) Answer(ev Event, a Answer) []byte { return encode(pluginReplyTo(ev, a)) }
