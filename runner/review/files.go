package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/agent"
	"viewport/runner/arch"
	"viewport/runner/config"
	"viewport/runner/workspace"
)

// apply makes a turn show a capture that was compared with the turn's start.
func (t *tracker) apply(turn *models.Turn, c capture) {
	t.touch(turn)
	if c.from == nil {
		if turn.Unavailable == "" {
			turn.Unavailable = "No snapshot could be taken before this turn."
		}
		return
	}
	if turn.Unavailable = c.failure(); c.err != nil {
		return
	}
	t.setFiles(turn, c.diff.Changes)
	turn.Omitted, turn.OmittedCount = nil, c.diff.OmittedCount
	for _, omission := range c.diff.Omitted {
		turn.Omitted = append(turn.Omitted, models.Omission(omission))
	}
	turn.EndSnapshot, turn.HeadMoved = c.encoded, c.moved
	t.noteOverlaps(turn)
	if turn.Origin == models.Between {
		return
	}
	const restored = "An undo or redo was made while this turn ran. It is not the agent's doing, and is not listed here."
	if c.orphaned {
		turn.Caveats = slices.DeleteFunc(turn.Caveats, func(text string) bool { return text == restored })
		t.caveat(turn, "An undo or redo was made while this turn ran. Its run has been deleted, so it may be listed here.")
	} else if c.restored {
		t.caveat(turn, restored)
	}
	turn.Review, turn.EditedAfterTest = "", false
	if len(turn.Files) > 0 {
		turn.Review, turn.EditedAfterTest = models.Pending, t.tracking.Tested != "" && t.tracking.Tested != c.snapshot.ID
	}
}

// noteOverlaps lists the other runs that may have made some of a turn's changes. A command that only sat there,
// such as a shell at its prompt, could still have written in silence, so it counts unless edit tools account for every file.
func (t *tracker) noteOverlaps(turn *models.Turn) {
	others, err := t.db.Overlapping(turn, models.Now())
	if err != nil {
		return // the commit fails too
	}
	turn.Overlaps = nil
	unaccounted := slices.ContainsFunc(turn.Files, func(file models.TurnFile) bool {
		return file.Source != models.SourceWrite && file.Source != models.SourceEdit
	})
	for _, other := range others {
		if unaccounted || len(turn.Files) > 0 && (!other.Hookless || !t.quietSince(other.ID, turn.StartedAt)) {
			turn.Overlaps = append(turn.Overlaps, other.RunName)
		}
	}
}

// quietSince reports whether a run is known to have printed nothing, and taken no input, since a time.
func (t *tracker) quietSince(runID string, since time.Time) bool {
	last, err := t.runner.Latest(t.ctx, runID, 1)
	return err == nil && len(last) > 0 && last[0].At.Before(since)
}

func (t *tracker) setFiles(turn *models.Turn, changes []workspace.Change) {
	before := make(map[string]models.TurnFile, len(turn.Files))
	for _, file := range turn.Files {
		before[file.Path] = file
	}
	sources := sourcesSince(turn.Calls, t.tracking.SnapshotAt)
	layers := t.layers(turn, len(changes) > 0)
	files := make([]models.TurnFile, len(changes))
	turn.Added, turn.Removed = 0, 0
	for i, change := range changes {
		files[i] = fileOf(change)
		files[i].Source, files[i].Layer = sources.of(files[i], before[change.Path]), layers.Of(change.Path)
		turn.Added, turn.Removed = turn.Added+change.Added, turn.Removed+change.Removed
	}
	slices.SortFunc(files, func(a, b models.TurnFile) int { return strings.Compare(a.Path, b.Path) })
	turn.Files, turn.FileCount, turn.Digest = files, len(files), digestOf(files)
	if !slices.Contains(t.unsaved.newFiles, turn) {
		t.unsaved.newFiles = append(t.unsaved.newFiles, turn)
	}
}

// layers reads the workspace's rules as they are now. If they are bad and matter, the turn says so.
func (t *tracker) layers(turn *models.Turn, needed bool) arch.Layers {
	const lead = "The built-in layers are shown, because "
	turn.Caveats = slices.DeleteFunc(turn.Caveats, func(text string) bool { return strings.HasPrefix(text, lead) })
	layers, err := arch.LoadLayers(turn.Workspace, config.DecodeJSON)
	if err != nil && needed {
		t.caveat(turn, lead+err.Error()+".")
	}
	return layers
}

// sources is what the agent's calls say about the changes since the last snapshot.
type sources struct {
	named    map[string]models.Source
	shellRan bool
}

func sourcesSince(calls []models.ToolCall, since time.Time) sources {
	s := sources{named: map[string]models.Source{}}
	for _, call := range calls {
		if call.Outcome == models.CallUnreported || call.Outcome == models.CallDenied || call.EndedAt != nil && call.EndedAt.Before(since) {
			continue
		}
		s.shellRan = s.shellRan || call.Kind == string(agent.Shell)
		for _, file := range call.Files {
			if call.Outcome == models.CallDone && s.named[file.Path] != models.SourceWrite {
				s.named[file.Path] = file.Source
			}
		}
	}
	return s
}

// of labels a file, given how the last snapshot saw it. A file that was written whole stays so when it is then edited.
func (s sources) of(file, before models.TurnFile) models.Source {
	named := s.named[file.Path]
	switch {
	case named == models.SourceEdit && before.Source == models.SourceWrite:
		return models.SourceWrite
	case named != "":
		return named
	case before.Digest == file.Digest:
		return before.Source
	case s.shellRan:
		return models.SourceShell
	}
	return models.SourceUnknown
}

func fileOf(change workspace.Change) models.TurnFile {
	file := models.TurnFile{
		Key: hash(change.Path)[:12], Path: change.Path, OldPath: models.Optional(change.OldPath), Change: change.Kind,
		Layer: arch.Unclassified, Added: change.Added, Removed: change.Removed, Binary: change.Binary, Note: models.Optional(change.Note),
		Old: models.Side(change.Old), New: models.Side(change.New),
		Digest: hash(fmt.Sprintf("%q %q %v %v", change.Path, change.OldPath, change.Old, change.New)),
	}
	for _, folder := range change.Folders {
		file.Folders = append(file.Folders, models.Folder{Path: []byte(folder.Path), Made: folder.Made, Perm: folder.Perm})
	}
	return file
}

// Changes gives files in the form that package workspace takes.
func Changes(files ...models.TurnFile) []workspace.Change {
	changes := make([]workspace.Change, len(files))
	for i, file := range files {
		changes[i] = workspace.Change{
			Path: file.Path, OldPath: string(file.OldPath), Kind: file.Change, Added: file.Added, Removed: file.Removed,
			Binary: file.Binary, Note: string(file.Note), Old: workspace.Side(file.Old), New: workspace.Side(file.New),
		}
		for _, folder := range file.Folders {
			changes[i].Folders = append(changes[i].Folders, workspace.Folder{Path: string(folder.Path), Made: folder.Made, Perm: folder.Perm})
		}
	}
	return changes
}

// digestOf identifies exactly what a card shows as changed.
func digestOf(files []models.TurnFile) string {
	var all strings.Builder
	for _, file := range files {
		all.WriteString(file.Digest)
	}
	return hash(all.String())
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
