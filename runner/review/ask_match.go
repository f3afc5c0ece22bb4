package review

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"viewport/models"
	"viewport/runner/agent"
)

// endLength is how much of its start or its end identifies a command that is too tall for its dialog.
const endLength = 24

func dialogOf(dialog *agent.Dialog) *models.Dialog {
	shown := &models.Dialog{
		Kind: string(dialog.Kind), Text: dialog.Text, Options: []string{},
		YesOrNo: optionFor(dialog, agent.RoleAllow).Keys != "" && optionFor(dialog, agent.RoleDeny).Keys != "",
	}
	for _, option := range dialog.Options {
		shown.Options = append(shown.Options, option.Label)
	}
	return shown
}

// optionFor gives the option with a role, or one with no keys.
func optionFor(dialog *agent.Dialog, role agent.Role) agent.Option {
	if at := slices.IndexFunc(dialog.Options, func(option agent.Option) bool { return option.Role == role }); at >= 0 {
		return dialog.Options[at]
	}
	return agent.Option{}
}

// identity is equal for two readings of one dialog, wherever its cursor is and however its lines wrap.
func identity(dialog *models.Dialog) string {
	return squash(dialog.Kind + "\x00" + dialog.Text + "\x00" + strings.Join(dialog.Options, "\x00"))
}

// squash leaves out white space and frames.
func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r >= '─' && r <= '▟' {
			return -1
		}
		return r
	}, text)
}

// bestMatch gives the index of the request that a dialog is about, or -1 if it could be about none or several.
func bestMatch[T any](dialog *agent.Dialog, requests []T, toolOf func(T) *agent.Tool) int {
	best, most, tied := -1, 0, false
	for i, request := range requests {
		switch score := likeness(dialog, toolOf(request)); {
		case score > most:
			best, most, tied = i, score, false
		case score == most && best >= 0:
			tied = tied || !bytes.Equal(toolOf(request).Input, toolOf(requests[best]).Input)
		}
	}
	// A dialog may quote a longer command than its own, in the reason that the model gave.
	tied = tied || best >= 0 && slices.ContainsFunc(requests, func(other T) bool {
		tool := toolOf(other)
		return tool.Kind == agent.Shell && likeness(dialog, tool) > 0 && !strings.Contains(squash(toolOf(requests[best]).Command), squash(tool.Command))
	})
	if tied {
		return -1
	}
	return best
}

// likeness says how much of a call a dialog shows. It is 0 for a dialog about something else.
func likeness(dialog *agent.Dialog, tool *agent.Tool) int {
	text, score := squash(dialog.Text), 0
	switch {
	case tool.Kind == agent.Question && dialog.Kind == agent.QuestionDialog, tool.Kind == agent.Plan && dialog.Kind == agent.PlanDialog:
		return 1
	case dialog.Kind != agent.PermissionDialog:
	case tool.Kind == agent.Shell:
		command := squash(tool.Command)
		if strings.Contains(text, command) {
			return len(command)
		}
		if len(command) > len(text)/2 && len(command) > endLength &&
			(strings.Contains(text, command[:endLength]) || strings.Contains(text, command[len(command)-endLength:])) {
			return endLength
		}
	default:
		for _, file := range tool.Files {
			if name := squash(filepath.Base(file.Path)); strings.Contains(text, name) {
				score += len(name)
			}
		}
	}
	return score
}
