package client

import (
	"time"

	"viewport/models"
	"viewport/runner/record"
)

// Health is the answer of GET /api/health.
type Health struct {
	OK        bool             `json:"ok"`
	Version   string           `json:"version"`
	PID       int              `json:"pid"`
	Runner    string           `json:"runner"`
	StartedAt time.Time        `json:"startedAt"`
	Cwd       models.Optional  `json:"cwd"`
	DataDir   string           `json:"dataDir"`
	Runs      models.RunCounts `json:"runs"`
}

// Shutdown is the body of POST /api/shutdown.
type Shutdown struct {
	KeepRuns bool `json:"keepRuns"`
}

// RunList is the answer of GET /api/runs.
type RunList struct {
	Runs       []models.Run    `json:"runs"`
	NextCursor models.Optional `json:"nextCursor"`
}

// Start is the body of POST /api/runs. See runner.Launch.
type Start struct {
	Command  string            `json:"command" form:"command"`
	Name     string            `json:"name" form:"name"`
	Cwd      string            `json:"cwd" form:"cwd"`
	Prompt   string            `json:"prompt" form:"prompt"`
	EnvFile  string            `json:"envFile" form:"-"`
	Env      map[string]string `json:"env" form:"-"`
	Cols     int               `json:"cols" form:"-"`
	Rows     int               `json:"rows" form:"-"`
	Review   bool              `json:"review" form:"review"`
	Worktree bool              `json:"worktree" form:"worktree"`

	// Arguments and variables need not be UTF-8, so `viewport run` sends them as bytes.
	Argv       [][]byte `json:"argv" form:"-"`
	Environ    [][]byte `json:"environ" form:"-"`
	Umask      *int     `json:"umask" form:"-"`
	Pipes      bool     `json:"pipes" form:"-"`
	PipedInput bool     `json:"pipedInput" form:"-"`
	Viewer     string   `json:"viewer" form:"-"`
}

// Signal is the body of POST /api/runs/:id/signal.
type Signal struct {
	Signal string `json:"signal" form:"signal"`
}

// Resize is the body of POST /api/runs/:id/resize.
type Resize struct {
	record.Size
	Viewer string `json:"viewer"`
}

// Input is the body of POST /api/runs/:id/input. See runner.Input.
type Input struct {
	Data       *string `json:"data,omitempty"`
	DataBase64 []byte  `json:"dataBase64,omitempty"`
	Viewer     string  `json:"viewer,omitempty"`
	Cols       int     `json:"cols,omitempty"`
	Rows       int     `json:"rows,omitempty"`
	End        bool    `json:"end,omitempty"`
}
