package models

// RunnerHook is the runner of an agent's session that was started outside Viewport, and is known only by its reports.
const RunnerHook = "hook"

// Outside reports whether the run was started outside Viewport, which then has neither its terminal nor its exit code.
func (r *Run) Outside() bool { return r.Runner == RunnerHook }

// Headless reports whether the run's agent has no interface in which it could ask a person.
func (r *Run) Headless() bool { return r.PipedInput && !r.Outside() }

// Reported reports whether the run only gathers turns that came by DiffViewer's protocol. It is never active.
func (r *Run) Reported() bool { return r.Outside() && r.Agent == "" }
