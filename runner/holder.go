package runner

import (
	"maps"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner/hold"
)

// EnvAgent tells a run's hooks which agent the run is one of. It is empty for any other command.
const EnvAgent = "VIEWPORT_RUN_AGENT"

// startHolder starts a run's holder. If it succeeds, supervise must follow: until then, whoever asks
// about the run waits, since its command is at work already and must not pass for the operator.
func (r *Runner) startHolder(run *models.Run, spec hold.Spec) (hold.Started, error) {
	r.mu.Lock()
	r.starting[run.ID] = make(chan struct{})
	r.mu.Unlock()
	spec.Env = slices.DeleteFunc(spec.Env, func(entry string) bool { return strings.HasPrefix(entry, EnvAgent+"=") })
	spec.Env = append(spec.Env, EnvAgent+"="+string(run.Agent))
	started, err := hold.Start([]string{r.Executable, "hold"}, r.Config.Dir.Run(run.ID), spec)
	if err != nil {
		r.endStart(run.ID)
	}
	return started, err
}

func (r *Runner) endStart(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if started := r.starting[id]; started != nil {
		close(started)
		delete(r.starting, id)
	}
}

// awaitStarts returns once every holder that was being started is known.
func (r *Runner) awaitStarts() {
	r.mu.Lock()
	starts := slices.Collect(maps.Values(r.starting))
	r.mu.Unlock()
	for _, started := range starts {
		<-started
	}
}

// beginLaunch marks a run that can be seen but not yet acted on, until the function that it gives is called.
func (r *Runner) beginLaunch(id string) (done func()) {
	launched := make(chan struct{})
	r.launching.Store(id, launched)
	return func() {
		r.launching.Delete(id)
		close(launched)
	}
}

// AwaitLaunch returns once a run has started or failed. Before that it would pass for one that has ended.
func (r *Runner) AwaitLaunch(id string) {
	if launched, ok := r.launching.Load(id); ok {
		<-launched.(chan struct{})
	}
}
