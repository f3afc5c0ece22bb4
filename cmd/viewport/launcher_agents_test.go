//go:build agents

package main

import (
	"slices"
	"testing"

	"viewport/runner/agent/agenttest"
)

func TestRealAgentsTakeAFirstPromptAndResume(t *testing.T) {
	for _, id := range slices.Concat(agenttest.IDs(), agenttest.PluginIDs()) {
		t.Run(id, func(t *testing.T) {
			w := newAgentWorld(t, id)
			w.Model.Script("zebra-one", agenttest.Say("Okapi noted."))
			first := w.launched("/api/agents/"+id+"/runs", object{"cwd": w.project, "args": w.Args[1:], "prompt": "Remember zebra-one"})
			wantText(t, first.awaitTurn(1).Prompt, "zebra-one")
			first.post("/steers", object{"text": w.Quit})
			first.awaitEnd()
			w.launched(first.api("/resume-session"), nil).awaitOutput("Okapi")
		})
	}
}

func TestRealHeadlessAgentsTakeAFirstPrompt(t *testing.T) {
	for id, args := range map[string][]string{"claude": {"-p"}, "codex": {"exec"}, "pi": {"-p"}} {
		t.Run(id, func(t *testing.T) {
			w := newAgentWorld(t, id)
			w.Model.Script("zebra-one", agenttest.Say("Okapi noted."))
			run := w.launched("/api/agents/"+id+"/runs", object{"cwd": w.project, "args": slices.Concat(w.Args[1:], args), "prompt": "Remember zebra-one"})
			ended := run.awaitEnd()
			wantEqual(t, "the outcome", ended.Outcome(), "exited 0")
			wantText(t, run.recording(), "Okapi")
			wantText(t, run.awaitTurn(1).Prompt, "zebra-one")
		})
	}
}
