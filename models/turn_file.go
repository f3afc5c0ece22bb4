package models

import "time"

// Source says how a file came to change.
type Source string

// The sources of a change.
const (
	SourceWrite   Source = "write"
	SourceEdit    Source = "edit"
	SourceShell   Source = "shell"   // no edit tool named it, and it changed while a shell command ran
	SourceUnknown Source = "unknown" // nothing that the agent reported accounts for it
)

// TurnFile is one file that a turn changed.
type TurnFile struct {
	TurnID  int64    `json:"-"`
	Key     string   `json:"key"` // stands for the path in URLs
	Path    string   `json:"path"`
	OldPath Optional `json:"oldPath"`
	Change  string   `json:"change"`
	Source  Source   `json:"source"`
	Layer   string   `json:"layer"`
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	Binary  bool     `json:"binary"`
	Note    Optional `json:"note"`   // why it has no diff
	Digest  string   `json:"digest"` // of the paths and both sides
	Undone  bool     `json:"undone"`
	// Doubtful marks a reported change that is not exact enough to undo.
	Doubtful bool     `json:"-"`
	Disk     Disk     `json:"disk,omitempty" gorm:"-"` // empty where nobody has looked
	Old      Side     `json:"-" gorm:"serializer:json"`
	New      Side     `json:"-" gorm:"serializer:json"`
	Folders  []Folder `json:"-" gorm:"serializer:json"`
}

// Restorable reports whether both sides were recorded, as undo and redo need.
func (f *TurnFile) Restorable() bool { return !f.Old.Unknown && !f.New.Unknown && !f.Doubtful }

// Disk says what the workspace holds of a file's change now.
type Disk string

// The states of a change on disk.
const (
	DiskAfter  Disk = "after"
	DiskBefore Disk = "before"
	DiskOther  Disk = "other"
)

// Side is a file before or after a change.
type Side struct {
	Blob    string `json:"blob,omitempty"`
	Mode    uint32 `json:"mode,omitempty"`
	Perm    uint32 `json:"perm,omitempty"`
	Size    int64  `json:"size,omitempty"`
	Unknown bool   `json:"unknown,omitempty"`
	ModTime int64  `json:"modTime,omitempty"`
}

// Folder is a folder that was made or removed along with a file. Its path is bytes, since it need not be UTF-8.
type Folder struct {
	Path []byte `json:"path"`
	Made bool   `json:"made"`
	Perm uint32 `json:"perm"`
}

// Outcome is how a tool call ended.
type Outcome string

// The outcomes of a tool call.
const (
	CallRunning     Outcome = "running" // or still waiting for permission
	CallDone        Outcome = "done"    // it succeeded, unless the agent reports no exit code for commands
	CallFailed      Outcome = "failed"
	CallInterrupted Outcome = "interrupted"
	CallDenied      Outcome = "denied"     // by a person, through Viewport
	CallUnreported  Outcome = "unreported" // the turn ended with no result, as when the call was refused in the terminal
)

// ToolCall is one use of a tool in a turn.
type ToolCall struct {
	ID        int64         `json:"id"`
	TurnID    int64         `json:"-"`
	EventID   int64         `json:"eventId"`
	ToolID    string        `json:"-"`
	Key       string        `json:"-"`
	Subagent  Optional      `json:"subagent"`
	Name      string        `json:"name"`
	Kind      string        `json:"kind"`
	Command   Optional      `json:"command"`
	Files     []CallFile    `json:"files,omitempty" gorm:"serializer:json"`
	Outcome   Outcome       `json:"outcome"`
	ExitCode  *int          `json:"exitCode"`
	Duration  time.Duration `json:"-"` // as the agent reported it, or 0
	StartedAt time.Time     `json:"startedAt"`
	EndedAt   *time.Time    `json:"endedAt"`
}

// CallFile is a file that a call names, by its path from the workspace root.
type CallFile struct {
	Path   string `json:"path"`
	Source Source `json:"source"`
}

// ReplaceTurnFiles makes the stored files of a turn those that it holds. Call it inside a transaction.
func (db *DB) ReplaceTurnFiles(turn *Turn) error {
	if err := failed("clear the turn's files", db.write.Where("turn_id = ?", turn.ID).Delete(&TurnFile{})); err != nil || len(turn.Files) == 0 {
		return err
	}
	for i := range turn.Files {
		turn.Files[i].TurnID = turn.ID
	}
	return failed("store the turn's files", db.write.Create(turn.Files))
}

// TurnFile loads one file of a turn, and the turn without its other files.
func (db *DB) TurnFile(turnID int64, key string) (*Turn, *TurnFile, error) {
	file, err := first[TurnFile](db.read.Where("turn_id = ? AND key = ?", turnID, key), "such file in this turn")
	if err != nil {
		return nil, nil, err
	}
	turn, err := first[Turn](db.read.Where("id = ?", turnID), "such turn")
	return turn, file, err
}

// SaveToolCall stores a call.
func (db *DB) SaveToolCall(call *ToolCall) error {
	return failed("store the tool call", db.write.Save(call))
}
