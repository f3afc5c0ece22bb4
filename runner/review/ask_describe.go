package review

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/proposal"
)

const subjectLength = 120

// describe fills in what an approval's card shows, from its call, the disk and its dialog, and seals that in the digest.
// It gives the edits that the call would make.
func (t *tracker) describe(a *ask, dialog *agent.Dialog) (edits []agent.FileEdit) {
	seal := sha256.New()
	fmt.Fprintln(seal, a.RunID, a.CreatedAt.UnixMilli())
	a.Detail = models.ApprovalDetail{}
	if tool := a.event.Tool; tool != nil {
		edits = t.describeCall(a, tool)
		fmt.Fprintf(seal, "%s %x\n", tool.Name, sha256.Sum256(tool.Input))
		for _, edit := range edits {
			fmt.Fprintf(seal, "%t %x\n", edit.Exists, sha256.Sum256(edit.Before))
		}
	}
	if dialog != nil {
		a.Detail.Dialog = dialogOf(dialog)
		a.Detail.Session = optionFor(dialog, agent.RoleAllowSession).Label
		if a.event.Tool == nil {
			a.Kind, a.Subject, a.Detail.Dialog.Screen = "dialog", oneLine(dialog.Text), t.asks.dialog.screen
			fmt.Fprint(seal, identity(a.Detail.Dialog))
		}
	}
	a.Digest = hex.EncodeToString(seal.Sum(nil)[:16])
	return edits
}

func (t *tracker) describeCall(a *ask, tool *agent.Tool) (edits []agent.FileEdit) {
	a.Kind, a.Tool, a.Input = string(tool.Kind), models.Optional(tool.Name), tool.Input
	detail, subject := &a.Detail, tool.Name
	takesInput := a.Via == models.ViaReview || a.Via == models.ViaHook && t.adapter.Traits().EditsAtPermission
	if a.Via == models.ViaHook && tool.CanAllowSession {
		detail.Session = tool.SessionGrant
	}
	switch tool.Kind {
	case agent.Shell:
		detail.Command, detail.Editable, subject = tool.Command, takesInput && tool.Command != "", tool.Command
	case agent.Write, agent.Edit:
		var err error
		if edits, err = t.adapter.Preview(*tool); err != nil {
			detail.NoPreview, edits = err.Error(), nil
		}
		detail.Files = proposal.Files(edits)
		for i := range detail.Files {
			file := &detail.Files[i]
			if path, inside := t.relative(file.Path); inside {
				file.Path = path
			} else {
				file.Path = resolve(file.Path)
			}
			subject += " " + file.Path
		}
		detail.Editable = takesInput && slices.ContainsFunc(detail.Files, func(file models.ProposedFile) bool { return len(file.Lines) > 0 })
	case agent.Plan:
		detail.Plan, subject = tool.Plan, "Plan: "+tool.Plan
	case agent.Question:
		for _, query := range tool.Questions {
			question := models.Question{Text: query.Text, Multiple: query.Multiple}
			for _, choice := range query.Options {
				question.Options = append(question.Options, models.QuestionOption(choice))
			}
			detail.Questions, subject = append(detail.Questions, question), tool.Questions[0].Text
		}
	}
	a.Subject = oneLine(subject)
	return edits
}

func oneLine(text string) string {
	short := fmt.Sprintf("%.*s", subjectLength, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.Join(strings.Fields(short), " ")
}

// effect names what a call would do, in a form that is equal for the agent's own request to run it.
// It is empty where that cannot be told.
func (t *tracker) effect(tool agent.Tool) string {
	if tool.Kind == agent.Shell {
		return shellEffect(commandOf(tool.Input))
	}
	edits, err := t.adapter.Preview(tool)
	if err != nil || len(edits) == 0 {
		return ""
	}
	var effect strings.Builder
	for _, edit := range edits {
		fmt.Fprintf(&effect, "%q %t %x %x\n", resolve(edit.Path), edit.Deletes, sha256.Sum256(edit.Before), sha256.Sum256(edit.After))
	}
	return effect.String()
}

func shellEffect(command string) string { return "$ " + command }

func commandOf(input json.RawMessage) string {
	var members struct {
		Command string `json:"command"`
	}
	agent.DecodeInput(input, &members)
	return members.Command
}

// takeAllowed reports, once, that a person has allowed in review mode the very call that the agent now asks about.
func (t *tracker) takeAllowed(tool agent.Tool) bool {
	if len(t.asks.allowed) == 0 || tool.Kind == agent.Shell && t.adapter.Traits().AsksToLeaveSandbox {
		return false
	}
	effect := t.effect(tool)
	at := slices.Index(t.asks.allowed, effect)
	if effect == "" || at < 0 {
		return false
	}
	t.asks.allowed = slices.Delete(t.asks.allowed, at, at+1)
	return true
}
