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
