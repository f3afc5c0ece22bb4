package demo

import (
	"context"
	"errors"
)

// refused is the behaviour of a verdict given by No or Esc in the terminal.
const refused = "refused"

// ask shows a dialog while the permission hook runs; the first answer wins. As
// in Claude Code, a Yes in the terminal leaves the hook running and a No ends it.
func (w *worker) ask(ctx context.Context, p payload, title string) verdict {
	p.Hook, p.ToolID = "PermissionRequest", ""
	d, verdicts := offer(&p, title)

	hookCtx, endHook := context.WithCancel(ctx)
	dialogCtx, closeDialog := context.WithCancel(ctx)
	defer closeDialog()
	byHook := make(chan verdict, 1)
	go func() {
		defer endHook()
		v := w.hook.call(hookCtx, p).Detail.Decision
		if byHook <- v; v.Behavior != "" {
			closeDialog()
		}
	}()

	choice, err := w.front.choose(dialogCtx, d)
	if err == nil {
		if verdicts[choice].Behavior == refused {
			endHook()
		}
		return verdicts[choice]
	}
	v := <-byHook
	switch {
	case v.Behavior != "":
		return v
	case errors.Is(err, errNobody):
		return verdict{Behavior: "deny", Message: err.Error()}
	}
	return verdict{Behavior: refused}
}

// offer returns the dialog for a call and the verdict of each of its options,
// and adds to p what could be allowed for the session.
func offer(p *payload, title string) (d dialog, verdicts []verdict) {
	if p.Tool != questionTool {
		p.Suggestions = []suggestion{{"addRules", "allow", []rule{{p.Tool}}}}
		return dialog{
			lines:   []string{title, "", "Do you want to proceed?"},
			options: []string{"Yes", "Yes, and allow " + p.Tool + " for this session", "No"},
		}, []verdict{{Behavior: "allow"}, {Behavior: "allow", UpdatedPermissions: p.Suggestions}, {Behavior: refused}}
	}
	q := p.Input.Questions[0]
	d.lines = []string{"Ask · Choice", "", q.Text}
	for _, o := range q.Options {
		d.options = append(d.options, o.Label)
		answered := &toolInput{Questions: p.Input.Questions, Answers: map[string]string{q.Text: o.Label}}
		verdicts = append(verdicts, verdict{Behavior: "allow", UpdatedInput: answered})
	}
	return d, verdicts
}
