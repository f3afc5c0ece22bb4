package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const questionTool = "AskUserQuestion"

func (w *worker) toolCall(s step) payload {
	p := w.payload("PreToolUse")
	p.ToolID = "call_" + rand.Text()
	path := s.args[0]
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.hook.cwd, path)
	}
	switch s.verb {
	case "write":
		p.Tool, p.Input = "Write", &toolInput{Path: path, Content: s.args[1]}
	case "edit":
		p.Tool, p.Input = "Edit", &toolInput{Path: path, Old: s.args[1], New: s.args[2]}
	case "shell":
		p.Tool, p.Input = "Bash", &toolInput{Command: s.args[0]}
	default:
		q := question{Text: s.args[0]}
		for _, label := range s.args[1:] {
			q.Options = append(q.Options, option{label})
		}
		p.Tool, p.Input = questionTool, &toolInput{Questions: []question{q}}
	}
	return p
}

// useTool reports false if the user refused in the terminal, which ends the turn.
func (w *worker) useTool(ctx context.Context, s step) bool {
	p := w.toolCall(s)
	title := fmt.Sprintf("%s(%s)", p.Tool, s.args[0])
	w.front.show("\n● " + title)

	before := w.call(ctx, p).Detail
	v := verdict{Behavior: before.PermissionDecision, Message: before.PermissionDecisionReason}
	p.Input = cmp.Or(before.UpdatedInput, p.Input)
	unanswered := p.Tool == questionTool && p.Input.Answers == nil && v.Behavior != "deny"
	if unanswered || v.Behavior == "" && s.asks && !slices.Contains(w.allowed, p.Tool) {
		v = w.ask(ctx, p, title)
		p.Input = cmp.Or(v.UpdatedInput, p.Input)
	}
	switch {
	case v.Behavior == refused || ctx.Err() != nil:
		return false
	case v.Behavior == "deny":
		w.note("Denied: " + v.Message)
		return true
	case v.UpdatedPermissions != nil:
		w.allowed = append(w.allowed, p.Tool)
	}

	start := time.Now()
	output, err := execute(ctx, p.Tool, p.Input)
	p.DurationMS = time.Since(start).Milliseconds()
	if err != nil {
		output = strings.TrimSpace(err.Error() + "\n" + output)
		p.Hook, p.Error = "PostToolUseFailure", output
	} else {
		p.Hook, p.Response = "PostToolUse", &toolResponse{output}
	}
	w.note(cmp.Or(output, "(no output)"))
	w.call(ctx, p)
	return true
}

func execute(ctx context.Context, tool string, in *toolInput) (string, error) {
	switch tool {
	case "Bash":
		output, err := shellCommand(ctx, in.Command).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
			err = fmt.Errorf("%s %d", "Exit code", exit.ExitCode())
		}
		return strings.TrimSpace(string(output)), err
	case questionTool:
		return "Answered: " + in.Answers[in.Questions[0].Text], nil
	case "Edit":
		before, err := os.ReadFile(in.Path)
		if err != nil {
			return "", err
		}
		if n := strings.Count(string(before), in.Old); n != 1 {
			return "", fmt.Errorf("the text to replace is in the file %d times", n)
		}
		return save(in.Path, strings.Replace(string(before), in.Old, in.New, 1))
	}
	return save(in.Path, in.Content)
}

func save(path, content string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		return "", err
	}
	return "Saved " + filepath.Base(path), nil
}
