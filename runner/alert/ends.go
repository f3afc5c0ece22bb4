package alert

import (
	"fmt"
	"slices"
	"time"

	"viewport/models"
	"viewport/runner/config"
	"viewport/runner/record"
)

const (
	endsAtOnce = 1000
	// Whoever starts a command sees it fail within this time, and whoever types into one this soon before its end has ended it.
	moment = 2 * time.Second
	// An end that comes to light later than this is no news.
	staleEnd     = time.Hour
	latestEvents = 200
)

// tellEnds tells of the runs that have ended. Those that end within the delay of such an alert share the next.
func (a *Alerts) tellEnds(settings *config.Config) error {
	ended, err := a.runs.DB.UnalertedEnds(endsAtOnce)
	if len(ended) == 0 || !a.reached(a.lastEnd.Add(settings.Alerts.Delay())) {
		return err
	}
	var ids []string
	var news []*models.Run
	for i := range ended {
		run := &ended[i]
		if !settings.Alerts.NoEnds && a.isNews(run, settings.Alerts.Delay()) {
			news = append(news, run)
		}
		ids = append(ids, run.ID)
		delete(a.attached, run.ID)
	}
	if len(ended) == endsAtOnce {
		a.wakeAt(time.Now())
	}
	if err := a.runs.DB.MarkEndsAlerted(ids); err != nil || len(news) == 0 {
		return err
	}
	a.lastEnd = time.Now()
	a.send(settings, aboutEnds(news))
	return nil
}

func aboutEnds(runs []*models.Run) message {
	failures := len(slices.DeleteFunc(slices.Clone(runs), succeeded))
	event := "finished"
	if failures > 0 {
		event = "failed"
	}
	if run := runs[0]; len(runs) == 1 {
		return about(run, event, fmt.Sprintf("It %s: %s.", event, run.Outcome()), "/runs/"+run.ID)
	}
	return message{Event: event, Title: "Viewport", Text: fmt.Sprintf("%d runs have ended. Failed: %d.", len(runs), failures), path: "/"}
}

func succeeded(run *models.Run) bool {
	return run.Status == models.Exited && (run.ExitCode == nil || *run.ExitCode == 0)
}

// isNews reports whether the user may not know of a run's end.
func (a *Alerts) isNews(run *models.Run, delay time.Duration) bool {
	const interrupted, terminated = 130, 143 // how shells and agents exit on those signals
	least := min(delay, moment)
	if succeeded(run) {
		least = delay
	}
	switch {
	case a.attached[run.ID], run.Duration() < least, time.Since(*run.EndedAt) > staleEnd:
		return false
	case run.Status == models.Killed:
		return slices.Contains([]models.Optional{"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP"}, run.Signal)
	case run.ExitCode != nil && (*run.ExitCode == interrupted || *run.ExitCode == terminated):
		return false
	case run.Runner == "hook": // it ran in the user's own terminal
		return false
	}
	events, _ := a.runs.Latest(a.ctx, run.ID, latestEvents) // in doubt, it is news
	return run.PipedInput || !slices.ContainsFunc(events, func(e record.Event) bool {
		return e.Type == record.Input && run.EndedAt.Sub(e.At) < moment
	})
}
