//go:build agents

package agent_test

import (
	"strings"
	"testing"

	"viewport/runner/agent"
	"viewport/runner/agent/agenttest"
)

func TestRealReview(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		must(t, writeFile(a.Project+"/run.sh", "one\ntwo\n", 0o755))
		a.open(t, true)
		a.on(agent.ToolCall, func(ev agent.Event) agent.Answer {
			answer, err := agent.Answer{Decision: agent.Allow}, error(nil)
			switch tool := *ev.Tool; {
			case tool.Command == "touch denied":
				return agent.Answer{Decision: agent.Deny, Reason: "not on a Friday"}
			case tool.Command == "touch proposed":
				answer.Input, err = a.adapter.WithCommand(tool, "touch edited")
			case tool.Kind == agent.Write || tool.Kind == agent.Edit:
				var edits []agent.FileEdit
				if edits, err = a.adapter.Preview(tool); err == nil {
					edits[0].After = []byte(strings.ReplaceAll(string(edits[0].After), "proposed", "$& edited"))
					answer.Input, err = a.adapter.Rewrite(tool, edits)
				}
			}
			if err != nil {
				t.Error(err)
			}
			return answer
		})
		a.prompt("review this", agenttest.Escalated("touch denied"), agenttest.Write("new.txt", "proposed\n"),
			agenttest.Edit("run.sh", "two", "proposed"), agenttest.Escalated("touch proposed"), agenttest.Escalated("touch allowed"))
		for _, asks := range []bool{a.AsksBeforeEdits, a.AsksBeforeEdits, true, true} {
			if asks && !a.adapter.Traits().AllowSkipsDialog {
				a.expect(agent.Permission)
				a.allow()
			}
			a.expect(agent.ToolResult)
		}
		a.expect(agent.Stop)
		a.told("not on a Friday")
		for name, want := range map[string]string{
			"denied": "missing", "new.txt": "$& edited\n", "run.sh": "one\n$& edited\n", "proposed": "missing", "edited": "", "allowed": "",
		} {
			equal(t, name+": "+a.file(name), name+": "+want)
		}
		equal(t, modeOf(t, a.Project+"/run.sh"), 0o755)
	})
}

func TestRealPermissionByKey(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		settings := a.ReadSettings()
		a.open(t, false)
		a.prompt("refuse this", agenttest.Escalated("touch refused"))
		dialog := a.dialog(agent.PermissionDialog)
		if !strings.Contains(dialog.Text, "touch refused") {
			t.Errorf("the dialog's text lacks the command: %q", dialog.Text)
		}
		a.press("\x1b[B")
		equal(t, a.dialog(agent.PermissionDialog), dialog)
		a.choose(dialog, string(agent.RoleDeny))
		equal(t, a.ready(), agent.Observation{State: agent.Ready, Interrupted: true})
		equal(t, a.file("refused"), "missing")

		path := "twice.txt"
		if !a.AsksBeforeEdits {
			path = "../twice.txt"
		}
		a.prompt("write twice", agenttest.Write(path, "one\n"), agenttest.Edit(path, "one", "two"))
		a.choose(a.dialog(agent.PermissionDialog), string(agent.RoleAllowSession))
		a.expect(agent.Stop)
		equal(t, a.file(path), "two\n")
		a.quit()
		equal(t, a.ReadSettings(), settings)
	})
}

func TestRealPermissionByHook(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		if a.id == "gemini" {
			t.Skip("Gemini has no permission hook")
		}
		settings := a.ReadSettings()
		a.open(t, false)
		answers := make(chan agent.Answer)
		defer close(answers)
		a.on(agent.Permission, func(agent.Event) agent.Answer { return <-answers })
		a.prompt("ask me", agenttest.Escalated("touch denied"), agenttest.Escalated("touch allowed"))
		for _, answer := range []agent.Answer{{Decision: agent.Deny, Reason: "use the other folder"}, {Decision: agent.Allow}} {
			a.expect(agent.Permission)
			if a.adapter.Traits().AnswersPermissionByHook {
				a.dialog(agent.PermissionDialog)
			}
			answers <- answer
		}
		a.expect(agent.Stop)
		a.told("use the other folder")
		equal(t, []string{a.file("denied"), a.file("allowed")}, []string{"missing", ""})
		if !a.adapter.Traits().EditsAtPermission {
			return
		}

		a.prompt("ask once", agenttest.Escalated("git init -q one"), agenttest.Escalated("git init -q one"))
		tool := a.expect(agent.Permission).Tool
		equal(t, tool.CanAllowSession, true)
		input, err := a.adapter.WithCommand(*tool, "git init -q two")
		must(t, err)
		answers <- agent.Answer{Decision: agent.Allow, ForSession: true, Input: input}
		equal(t, a.expect(agent.ToolResult).Tool.Command, "git init -q two")
		equal(t, a.expect(agent.ToolResult).Tool.Command, "git init -q one")
		a.quit()
		equal(t, a.ReadSettings(), settings)
	})
}

func TestRealQuestionAndPlan(t *testing.T) {
	eachAgent(t, func(t *testing.T, a *realAgent) {
		a.open(t, false)
		a.submit("/plan")
		a.on(agent.Permission, func(agent.Event) agent.Answer {
			return agent.Answer{Decision: agent.Allow, Choices: [][]string{{"Teal, please"}}}
		})
		a.prompt("plan it", agenttest.Question("Which colour?", "Red", "Blue"), agenttest.Plan("Paint the fence."))
		query := a.expect(agent.ToolCall).Tool.Questions[0]
		equal(t, []string{query.Text, query.Options[1].Label}, []string{"Which colour?", "Blue"})
		switch a.id {
		case "claude":
			a.told("Teal, please")
			a.expect(agent.ToolResult)
			equal(t, a.expect(agent.Permission).Tool.Plan, "Paint the fence.")
			equal(t, a.expect(agent.ToolResult).Tool.Kind, agent.Plan)
		case "gemini":
			a.choose(a.dialog(agent.QuestionDialog), "Blue")
			a.told(`"Blue"`)
			a.choose(a.dialog(agent.PlanDialog), string(agent.RoleAllow))
			a.told("Plan approved")
		case "codex": // its question does not wait, and its plan comes after the turn
			a.expect(agent.Stop)
			a.choose(a.dialog(agent.PlanDialog), string(agent.RoleAllow))
			a.expect(agent.Prompt)
		}
		a.expect(agent.Stop)
	})
}
