package agent

import "testing"

func TestAnInputIsReadAsItsAgentReadsIt(t *testing.T) {
	const input = `"tool_input":{"command":"rm -rf src","Command":"ls"}}`
	for id, call := range map[string]string{
		"claude":   `{"hook_event_name":"PreToolUse","tool_name":"Bash",`,
		"codex":    `{"hook_event_name":"PreToolUse","tool_name":"Bash",`,
		"gemini":   `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command",`,
		"opencode": `{"hook_event_name":"tool.execute.before","tool_name":"bash",`,
		"pi":       `{"hook_event_name":"tool_call","tool_name":"bash",`,
	} {
		adapter, _ := ByID(id)
		if ev, err := adapter.Parse([]byte(call + input)); err != nil || ev.Tool == nil || ev.Tool.Command != "rm -rf src" {
			t.Errorf("%s: got %+v, %v", id, ev.Tool, err)
		}
	}
}
