package handlers

import (
	"net/url"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/proposal"
	"viewport/runner/review"
)

// rulingOf reads a ruling. A card's form numbers its fields by line and by question, which bind cannot read.
func rulingOf(c *fiber.Ctx) (ruling review.Ruling, err error) {
	if !fromPage(c) {
		return bind[review.Ruling](c)
	}
	body, err := readBody(c)
	if err != nil {
		return ruling, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return ruling, models.Invalid.Errorf("bad_body", "The form cannot be read: %v.", err)
	}
	ruling = review.Ruling{
		Decision: agent.Decision(form.Get("decision")), Digest: form.Get("digest"), Reason: form.Get("reason"), ForSession: form.Has("forSession"),
	}
	if form.Has("command") {
		ruling.Command = new(form.Get("command"))
	}
	for i := 0; form.Has("own-" + strconv.Itoa(i)); i++ {
		ruling.Answers = append(ruling.Answers, append(form["answer-"+strconv.Itoa(i)], form.Get("own-"+strconv.Itoa(i))))
	}
	for _, text := range form["line"] {
		id, err := number("line", text, 0)
		if err != nil {
			return ruling, err
		}
		verdict := proposal.Verdict{ID: int(id), Deny: !form.Has("accept-" + text)}
		if form.Has("text-" + text) {
			verdict.Text = new(form.Get("text-" + text))
		}
		ruling.Lines = append(ruling.Lines, verdict)
	}
	option, err := number("option", form.Get("option"), 0)
	ruling.Option = int(option)
	return ruling, err
}
