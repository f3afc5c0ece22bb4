package review

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/proposal"
)

// rulingOutcome is a ruling in the terms of the agent, and of the record.
type rulingOutcome struct {
	agent.Answer
	keys           string
	note           string // tells the agent how its call was changed
	action, record string
}

func (t *tracker) resolveRuling(a *ask, ruling Ruling) (out rulingOutcome, err error) {
	out = rulingOutcome{Answer: agent.Answer{Decision: ruling.Decision}, action: string(ruling.Decision), record: ruling.Reason}
	role := agent.RoleAllow
	switch {
	case ruling.Decision == agent.Deny:
		if role = agent.RoleDeny; ruling.Reason != "" {
			out.Reason = "The user denied this: " + ruling.Reason
		}
	case ruling.ForSession && a.Detail.Session == "":
		return out, models.Invalid.Errorf("no_session", "The agent does not offer to allow this for the session.")
	case ruling.ForSession:
		role, out.ForSession, out.action = agent.RoleAllowSession, true, "allow-session"
	}
	if ruling.Decision == agent.Allow {
		if err = t.amendCall(a, ruling, &out); err == nil && len(a.Detail.Questions) > 0 {
			err = out.answerQuestions(a.Detail.Questions, ruling.Answers)
		}
	}
	if err == nil && a.Via == models.ViaKeys {
		err = out.choose(t.watch.seen.Dialog, role, ruling.Option)
	}
	return out, err
}

// amendCall checks that an allowed call would still do what was shown, and makes the person's changes to it.
func (t *tracker) amendCall(a *ask, ruling Ruling, out *rulingOutcome) error {
	var dialog *agent.Dialog
	if a.Via == models.ViaKeys {
		dialog = t.watch.seen.Dialog
	}
	edits := t.describe(a, dialog)
	if a.Digest != ruling.Digest {
		t.saveAsk(a)
		return errStaleApproval("A file has changed on disk")
	}
	input := len(ruling.Input) > 0 && !bytes.Equal(ruling.Input, []byte("null"))
	ways := slices.DeleteFunc([]bool{input, ruling.Command != nil, len(ruling.Lines) > 0}, func(used bool) bool { return !used })
	var err error
	var account string
	switch {
	case len(ways) == 0:
		return nil
	case len(ways) > 1:
		return models.Invalid.Errorf("bad_edit", "Give only one of input, command and lines.")
	case !a.Detail.Editable:
		return models.Invalid.Errorf("not_editable", "The agent cannot take a change to this request. Deny it and say what you want instead.")
	case input:
		if json.Unmarshal(ruling.Input, new(map[string]json.RawMessage)) != nil {
			return models.Invalid.Errorf("bad_edit", "The input must be a JSON object, in the form of the approval's own.")
		}
		out.Input, account = ruling.Input, "Its input became:\n"+string(ruling.Input)
	case ruling.Command != nil:
		command := strings.ReplaceAll(*ruling.Command, "\r\n", "\n")
		if strings.TrimSpace(command) == "" {
			return models.Invalid.Errorf("bad_edit", "The command is empty. To run nothing, deny the request.")
		}
		if command == a.Detail.Command {
			return nil
		}
		out.Input, err = t.adapter.WithCommand(*a.event.Tool, command)
		account = "This command ran instead:\n" + command
	default:
		var amended proposal.Amendment
		if amended, err = proposal.Amend(edits, ruling.Lines); err != nil || amended.Account == "" {
			return err
		}
		if len(amended.Edits) == 0 {
			out.Answer, out.action = agent.Answer{Decision: agent.Deny, Reason: "The user denied every line of this change."}, string(agent.Deny)
			return nil
		}
		out.Input, err = t.adapter.Rewrite(*a.event.Tool, amended.Edits)
		account = amended.Account
	}
	if err != nil {
		return models.Invalid.Errorf("bad_edit", "The agent cannot take this change: %v.", err)
	}
	out.note = editNote(a.event.Tool, account)
	out.action, out.record = "edit", strings.TrimSpace(ruling.Reason+"\n"+account)
	return nil
}

func (out *rulingOutcome) answerQuestions(questions []models.Question, answers [][]string) error {
	var told []string
	for i, question := range questions {
		var chosen []string
		if len(answers) == len(questions) {
			chosen = slices.DeleteFunc(slices.Clone(answers[i]), func(text string) bool { return strings.TrimSpace(text) == "" })
		}
		if len(chosen) == 0 {
			return models.Invalid.Errorf("no_answer", "The question %q needs an answer.", question.Text)
		}
		out.Choices, told = append(out.Choices, chosen), append(told, strings.Join(chosen, ", "))
	}
	out.action, out.record = "answer", strings.Join(told, "\n")
	return nil
}

// choose finds the keys for the option with that number or, with none, for the one with that role.
func (out *rulingOutcome) choose(dialog *agent.Dialog, role agent.Role, number int) error {
	option := optionFor(dialog, role)
	if number != 0 {
		if option = (agent.Option{}); number > 0 && number <= len(dialog.Options) && role == agent.RoleAllow {
			option = dialog.Options[number-1]
		}
		if out.action, out.record = "answer", option.Label; option.Role == agent.RoleDeny {
			out.Decision = agent.Deny
		}
	}
	if out.keys = option.Keys; out.keys == "" {
		return models.Invalid.Errorf("bad_option", `This dialog is answered with "allow" and an option from 1 to %d, or with keys.`, len(dialog.Options))
	}
	return nil
}
