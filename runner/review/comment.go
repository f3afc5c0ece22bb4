package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"viewport/models"
	"viewport/runner/diff"
	"viewport/runner/feed"
)

const (
	maxCommentBytes = 8000
	maxComments     = 500
	// A turn's unsent comments must fit in one prompt.
	maxUnsentBytes = 48_000
)

// NewComment is a comment as a person gives it.
type NewComment struct {
	Path   string `json:"path" form:"-"`
	Key    string `json:"key" form:"key"` // in place of Path, which neither JSON nor a form can always carry
	Side   string `json:"side" form:"side"`
	Line   int    `json:"line" form:"line"`
	ToLine int    `json:"toLine" form:"toLine"`
	Digest string `json:"digest" form:"digest"` // the file's, as it was shown; optional
	Body   string `json:"body" form:"body"`
}

// Comment adds a comment to a turn. It stays unsent until SendComments or a decision.
func (r *Review) Comment(ctx context.Context, turnID int64, given NewComment, by models.Device) (*models.Comment, error) {
	turn, err := r.db.Turn(turnID)
	if err != nil {
		return nil, err
	}
	comment, err := r.anchor(ctx, turn, given)
	if err != nil {
		return nil, err
	}
	if comment.Body, err = commentBody(given.Body); err != nil {
		return nil, err
	}
	comment.Device, comment.CreatedAt = by, models.Now()
	return comment, r.changeComments(turnID, func(tx *models.DB, turn *models.Turn) error {
		if len(turn.Comments) >= maxComments {
			return models.TooMany.Errorf("too_many", "A turn may have at most %d comments.", maxComments)
		}
		if len(commentPrompt(turn, append(turn.UnsentComments(), *comment))) > maxUnsentBytes {
			return models.TooLarge.Errorf("too_large", "The unsent comments would not fit in one prompt. Send them, and then add this one.")
		}
		return tx.AddComment(comment)
	})
}

func commentBody(body string) (string, error) {
	body = strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n"))
	switch {
	case body == "":
		return "", models.Invalid.Errorf("bad_comment", "The comment is empty. Write what the agent should know.")
	case len(body) > maxCommentBytes:
		return "", models.TooLarge.Errorf("too_large", "A comment may hold at most %d bytes.", maxCommentBytes)
	case strings.ContainsFunc(body, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return "", models.Invalid.Errorf("bad_comment", "The comment holds a control character, which a terminal would take for a key. Remove it.")
	}
	return body, nil
}

// anchor ties a comment to its lines, and quotes them.
func (r *Review) anchor(ctx context.Context, turn *models.Turn, given NewComment) (*models.Comment, error) {
	index := slices.IndexFunc(turn.Files, func(file models.TurnFile) bool { return file.Path == given.Path || file.Key == given.Key })
	if index < 0 {
		return nil, models.Invalid.Errorf("bad_comment", "This turn did not change %q. Give a path as its files list it.", cmp.Or(given.Path, given.Key))
	}
	file := &turn.Files[index]
	if given.Side == "" && file.Change == "deleted" {
		given.Side = models.OldSide
	}
	c := &models.Comment{
		TurnID: turn.ID, Path: file.Path, Side: cmp.Or(given.Side, models.NewSide), Line: given.Line, ToLine: cmp.Or(given.ToLine, given.Line),
	}
	switch {
	case given.Digest != "" && given.Digest != file.Digest:
		return nil, models.Conflict.Errorf("stale", "The file has changed since these lines were picked. Pick them again.")
	case c.Side != models.OldSide && c.Side != models.NewSide:
		return nil, models.Invalid.Errorf("bad_comment", "The side must be old or new, not %q.", c.Side)
	case c.Line < 1 || c.ToLine < c.Line:
		return nil, models.Invalid.Errorf("bad_comment", "Lines count from 1, and the last cannot come before the first.")
	case file.Binary || file.Side(c.Side).Unknown:
		return nil, models.Invalid.Errorf("bad_comment", "%s has no lines to comment on: it is binary, or was not read.", diff.Name(file.Path))
	}
	content, err := r.Content(ctx, turn.Workspace, file.Side(c.Side))
	if err != nil {
		return nil, err
	}
	excerpt, lines := diff.Excerpt(content, c.Line, c.ToLine)
	if c.ToLine > lines {
		return nil, models.Invalid.Errorf("bad_comment", "The %s version of %s has no line %d: it has %d.", c.Side, diff.Name(file.Path), c.ToLine, lines)
	}
	c.Blob, c.Excerpt = file.Side(c.Side).Blob, excerpt
	return c, nil
}

// DeleteComment removes a comment that has not been sent.
func (r *Review) DeleteComment(turnID, id int64) error {
	return r.changeComments(turnID, func(tx *models.DB, turn *models.Turn) error {
		index := slices.IndexFunc(turn.Comments, func(c models.Comment) bool { return c.ID == id })
		if index < 0 {
			return models.NotFound.Errorf("not_found", "This turn has no comment %d.", id)
		}
		if turn.Comments[index].SentAt != nil {
			return models.Conflict.Errorf("sent", "This comment has been sent to the agent, so it stays in the record.")
		}
		return tx.DeleteComment(id)
	})
}

// changeComments runs a change in one transaction, on the turn as it then stands.
func (r *Review) changeComments(turnID int64, change func(*models.DB, *models.Turn) error) error {
	var turn *models.Turn
	err := r.db.Tx(func(tx *models.DB) (err error) {
		if turn, err = tx.Turn(turnID); err != nil {
			return err
		}
		return change(tx, turn)
	})
	if err == nil {
		r.feed.Publish(feed.Turn, turn.RunID)
	}
	return err
}

// SendComments gives the agent a turn's unsent comments as one prompt.
func (r *Review) SendComments(ctx context.Context, turn *models.Turn, by models.Device) error {
	if len(turn.UnsentComments()) == 0 {
		return models.Conflict.Errorf("nothing_to_send", "This turn has no unsent comments.")
	}
	if run, err := r.db.Run(turn.RunID); err != nil {
		return err
	} else if !run.Active() {
		return models.Conflict.Errorf("not_active", "The run has ended, so there is no agent to tell. The comments are kept.")
	}
	return r.tellAbout(ctx, turn, "", by)
}

// tellAbout sends the agent one prompt: lead, if any, and then the turn's unsent comments. With neither it does nothing.
func (r *Review) tellAbout(ctx context.Context, turn *models.Turn, lead string, by models.Device) error {
	// The comments are marked first, so that of two senders only one gets them.
	var taken []models.Comment
	prompt := lead
	err := r.changeComments(turn.ID, func(tx *models.DB, turn *models.Turn) error {
		if taken = turn.UnsentComments(); len(taken) > 0 {
			prompt = strings.TrimSpace(lead + "\n\n" + commentPrompt(turn, taken))
		}
		return tx.MarkSent(taken, new(models.Now()))
	})
	if err != nil || prompt == "" {
		return err
	}
	if err = r.Tell(ctx, turn.RunID, prompt, by); err == nil {
		return nil
	}
	return errors.Join(err, r.changeComments(turn.ID, func(tx *models.DB, _ *models.Turn) error { return tx.MarkSent(taken, nil) }))
}

func commentPrompt(turn *models.Turn, comments []models.Comment) string {
	var prompt strings.Builder
	fmt.Fprintf(&prompt, "Please address these review comments. Paths are from %s.", diff.Name(turn.Workspace))
	for _, c := range comments {
		version := ""
		if c.Side == models.OldSide {
			version = " of the version before the change"
		} else if turn.Outdated(&c) {
			version = " of an earlier version"
		}
		fmt.Fprintf(&prompt, "\n\nIn %s, %s%s:\n    %s\nComment: %s",
			diff.Name(c.Path), c.Lines(), version, strings.ReplaceAll(c.Excerpt, "\n", "\n    "), c.Body)
	}
	return prompt.String()
}
