package models

import (
	"slices"

	"gorm.io/gorm/clause"
)

// ViewedMark says that a person has read one file of a turn, as it was at a digest.
type ViewedMark struct {
	TurnID int64  `gorm:"primaryKey"`
	Key    string `gorm:"primaryKey"`
	Digest string
}

// HasViewed reports whether a file is marked as viewed, and has not changed since.
func (t *Turn) HasViewed(file *TurnFile) bool {
	return slices.Contains(t.ViewedMarks, ViewedMark{TurnID: t.ID, Key: file.Key, Digest: file.Digest})
}

// SetViewed puts a mark on its file, or takes it off.
func (db *DB) SetViewed(mark ViewedMark, viewed bool) error {
	if !viewed {
		return failed("clear the mark", db.write.Delete(&mark))
	}
	return failed("store the mark", db.write.Clauses(clause.OnConflict{UpdateAll: true}).Create(&mark))
}
