package models

// RunOrigin is how a run was asked for, so that it can be started again. It holds no value of any variable.
type RunOrigin struct {
	Args    [][]byte `json:"args,omitempty"` // they need not be UTF-8
	Command string   `json:"command,omitempty"`
	Cwd     string   `json:"cwd"` // outside any worktree that was made for the run
	Prompt  string   `json:"prompt,omitempty"`
	Preset  string   `json:"preset,omitempty"`
	EnvFile string   `json:"envFile,omitempty"`
	// Given names the variables that came with the request.
	Given []string `json:"given,omitempty"`
	// Worktree says that the run asked for one.
	Worktree bool `json:"worktree,omitempty"`
}

// SessionHolders lists the ids of the active runs that have an agent's session open, or are opening it.
func (db *DB) SessionHolders(agent Optional, session string) (ids []string, err error) {
	query := `SELECT id FROM runs LEFT JOIN trackings ON run_id = id
		WHERE ended_at IS NULL AND agent = ? AND ? IN (resumed_session, session_id)`
	err = failed("look for the session", db.read.Raw(query, agent, session).Scan(&ids))
	return ids, err
}

// RecentFolders lists the start folders of the latest runs, newest first. A worktree counts as its repository.
func (db *DB) RecentFolders(limit int) (folders []string, err error) {
	query := `SELECT folder FROM (
			SELECT seq, coalesce(origin ->> 'cwd', worktree ->> 'repo', cwd) AS folder FROM runs ORDER BY seq DESC LIMIT 1000
		) GROUP BY folder ORDER BY max(seq) DESC LIMIT ?`
	err = failed("list recent folders", db.read.Raw(query, limit).Scan(&folders))
	return folders, err
}
