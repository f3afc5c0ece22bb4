package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/workspace"
)

const maxSpanTurns = 2000

// Span is the net change of several turns of a run.
type Span struct {
	Workspace string            `json:"-"`
	Approved  int               `json:"afterTurn"` // the number of the approved turn that it follows, or 0
	Turns     []int             `json:"turns"`     // the numbers of those whose changes it holds
	Files     []models.TurnFile `json:"files"`
	Mixed     []string          `json:"mixed"` // the keys of files that also hold an edit made between turns
	Added     int               `json:"added"`
	Removed   int               `json:"removed"`
	Caveats   []string          `json:"caveats"`
}

// Span adds up a run's turns: all of them, or those after the newest approved one.
// What was undone, and what changed only between turns, is left out.
func (r *Review) Span(ctx context.Context, runID string, sinceApproved bool) (*Span, error) {
	span := &Span{Turns: []int{}, Files: []models.TurnFile{}, Mixed: []string{}}
	var after int64
	if sinceApproved {
		if approved, err := r.db.LastApproved(runID); err == nil {
			after, span.Approved = approved.ID, approved.Number
		} else if !models.NotFound.Is(err) {
			return nil, err
		}
	}
	turns, err := r.db.TurnsWithFiles(runID, after, maxSpanTurns+1)
	if err != nil {
		return nil, err
	}
	if len(turns) > maxSpanTurns {
		return nil, models.TooLarge.Errorf("too_large", "At most %d turns can be added up. Read them one by one.", maxSpanTurns)
	}
	var steps [][]workspace.Change
	last := map[string]models.TurnFile{}
	for i := range turns {
		if files := standingFiles(&turns[i]); len(files) > 0 {
			steps, span.Turns, span.Workspace = append(steps, Changes(files...)), append(span.Turns, turns[i].Number), turns[i].Workspace
			for _, file := range files {
				last[file.Path] = file
			}
		}
	}
	if len(steps) > 0 {
		changes, err := r.store.Workspace(span.Workspace).Compose(ctx, steps...)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			span.add(change, last[change.Path])
		}
	}
	span.Caveats = spanCaveats(turns, len(span.Mixed))
	return span, nil
}

// add takes a file's net change, and the last turn's change to it.
func (s *Span) add(change workspace.Change, last models.TurnFile) {
	file := fileOf(change)
	file.Layer, file.Source = last.Layer, models.SourceUnknown
	if last.Digest == file.Digest {
		file.Source = last.Source
	}
	if change.EditedBetween {
		s.Mixed = append(s.Mixed, file.Key)
	}
	s.Files, s.Added, s.Removed = append(s.Files, file), s.Added+file.Added, s.Removed+file.Removed
}

// File finds a file by its key.
func (s *Span) File(key string) (*models.TurnFile, error) {
	if i := slices.IndexFunc(s.Files, func(file models.TurnFile) bool { return file.Key == key }); i >= 0 {
		return &s.Files[i], nil
	}
	return nil, models.NotFound.Errorf("not_found", "This file is not among the run's changes. Load the page again.")
}

// standingFiles lists what the agent changed in a turn, less what was undone.
func standingFiles(turn *models.Turn) []models.TurnFile {
	if turn.Origin == models.Between || turn.Unavailable != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(turn.Files), func(file models.TurnFile) bool { return file.Undone })
}

func spanCaveats(turns []models.Turn, mixed int) []string {
	caveats := []string{}
	if mixed > 0 {
		caveats = append(caveats, "Files marked “mixed” also changed between two of these turns. Their diffs hold those edits too.")
	}
	if slices.ContainsFunc(turns, func(t models.Turn) bool { return t.Origin == models.Between && len(t.Files) > 0 }) {
		caveats = append(caveats, "Changes between turns are left out, unless a file is marked “mixed”. The files on disk may differ from this.")
	}
	for _, kind := range []struct {
		text  string
		holds func(*models.Turn) bool
	}{
		{"Undone changes are left out", func(t *models.Turn) bool { return t.Unavailable == "" && len(standingFiles(t)) < len(t.Files) }},
		{"Rejected changes that were not undone are included", func(t *models.Turn) bool { return t.Review == models.Rejected && len(standingFiles(t)) > 0 }},
		{"Changes that are not known are missing", func(t *models.Turn) bool { return t.Unavailable != "" }},
		{"Some paths were not recorded", func(t *models.Turn) bool { return t.OmittedCount > 0 }},
		{"Another run was at work in the same folder", func(t *models.Turn) bool { return len(t.Overlaps) > 0 }},
		{"Work is still under way", func(t *models.Turn) bool { return t.State == models.TurnOpen }},
	} {
		var numbers []string
		for i := range turns {
			if turns[i].Origin != models.Between && kind.holds(&turns[i]) {
				numbers = append(numbers, fmt.Sprint("turn ", turns[i].Number))
			}
		}
		if len(numbers) > 0 {
			caveats = append(caveats, kind.text+": "+strings.Join(numbers, ", ")+".")
		}
	}
	return caveats
}
