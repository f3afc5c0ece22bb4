package models

import (
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"
)

// The sides of a diff.
const (
	OldSide = "old"
	NewSide = "new"
)

// Comment is a remark on some lines of a file that a turn changed.
type Comment struct {
	ID        int64      `json:"id"`
	TurnID    int64      `json:"turnId"`
	Path      string     `json:"path"`
	Side      string     `json:"side"`
	Line      int        `json:"line"`
	ToLine    int        `json:"toLine"`
	Blob      string     `json:"-"` // the content whose lines it counts
	Excerpt   string     `json:"excerpt"`
	Body      string     `json:"body"`
	Device    Device     `json:"device"`
	CreatedAt time.Time  `json:"createdAt"`
	SentAt    *time.Time `json:"sentAt"`
}

// Lines names the lines, as in "lines 3-5".
func (c *Comment) Lines() string {
	if c.ToLine > c.Line {
		return fmt.Sprintf("lines %d-%d", c.Line, c.ToLine)
	}
	return fmt.Sprint("line ", c.Line)
}

// Fits reports whether the comment was made on a file as it now is, so that its line numbers hold.
func (c *Comment) Fits(file *TurnFile) bool {
	return c.Path == file.Path && c.Blob == file.Side(c.Side).Blob
}

// Side gives the file's OldSide or NewSide.
func (f *TurnFile) Side(name string) Side {
	if name == OldSide {
		return f.Old
	}
	return f.New
}

// Outdated reports whether a comment's file has changed since it was made, as it can while the turn is open.
func (t *Turn) Outdated(comment *Comment) bool {
	for i := range t.Files {
		if comment.Fits(&t.Files[i]) {
			return false
		}
	}
	return true
}

// UnsentComments lists the comments that the agent has yet to be told.
func (t *Turn) UnsentComments() []Comment {
	return slices.DeleteFunc(slices.Clone(t.Comments), func(c Comment) bool { return c.SentAt != nil })
}

func inReadingOrder(query *gorm.DB) *gorm.DB { return query.Order("path, line, id") }

// LoadMarks fills in the comments and viewed marks of a turn that was loaded without them.
func (db *DB) LoadMarks(turn *Turn) (err error) {
	if turn.Comments, err = all[Comment](inReadingOrder(db.read).Where("turn_id = ?", turn.ID), "comments"); err == nil {
		turn.ViewedMarks, err = all[ViewedMark](db.read.Where("turn_id = ?", turn.ID), "viewed marks")
	}
	return err
}

// AddComment stores a new comment.
func (db *DB) AddComment(comment *Comment) error {
	return failed("store the comment", db.write.Create(comment))
}

// DeleteComment removes a comment.
func (db *DB) DeleteComment(id int64) error {
	return failed("delete the comment", db.write.Delete(&Comment{}, id))
}

// MarkSent sets the time at which comments were sent, or clears it.
func (db *DB) MarkSent(comments []Comment, at *time.Time) error {
	if len(comments) == 0 {
		return nil
	}
	return failed("mark the comments", db.write.Model(&comments).Update("sent_at", at))
}

// CommentsAfter lists a turn's comments after an id, oldest first.
func (db *DB) CommentsAfter(turnID, after int64, limit int) ([]Comment, error) {
	return all[Comment](db.read.Where("turn_id = ? AND id > ?", turnID, after).Order("id").Limit(limit), "comments")
}
