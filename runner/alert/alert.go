// Package alert tells the user of runs that wait, finish or fail, and keeps the machine awake for agents.
//
// An alert is recorded before it is sent, so none is sent twice. It names the agent and the folder,
// and never a run's name, which may be its command. Each channel has a queue of its own, so a slow
// one holds up nothing else.
package alert

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
	"viewport/runner/review"
)

// Changed is published when the settings or a report have changed.
const Changed feed.Kind = "alerts"

// sweepGap merges the changes of a busy moment into one look at the runs.
const sweepGap = 100 * time.Millisecond

// Alerts watches all runs.
type Alerts struct {
	runs     *runner.Runner
	channels []channel

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	// These belong to the goroutine that sweeps.
	attached map[string]bool // the runs that a local terminal showed when last seen
	lastEnd  time.Time       // when an end was last told
	due      time.Time       // when to sweep though nothing changes, or zero
	letGo    func()          // set while the machine is kept awake

	mu      sync.Mutex
	reports map[string]Report
}

// Report says how the last use of a channel went.
type Report struct {
	Channel string          `json:"channel"`
	At      time.Time       `json:"at"`
	Problem models.Optional `json:"problem"`
}

// State is the settings, and the reports since the server started.
type State struct {
	config.Alerts
	Reports []Report `json:"reports"`
}

// Start begins to watch.
func Start(runs *runner.Runner) *Alerts {
	a := &Alerts{runs: runs, attached: map[string]bool{}, reports: map[string]Report{}}
	a.ctx, a.cancel = context.WithCancel(context.Background())
	a.startChannels()
	changes := runs.Feed.Listen(feed.Topic{Kind: feed.Run}, feed.Topic{Kind: feed.Turn}, feed.Topic{Kind: review.ApprovalsChanged}, feed.Topic{Kind: Changed})
	a.workers.Go(func() {
		defer changes.Close()
		defer a.keepAwake(false)
		for a.ctx.Err() == nil {
			changes.Take()
			runner.Contain("alerts", "", a.sweep)
			time.Sleep(sweepGap)
			var due <-chan time.Time
			if !a.due.IsZero() {
				due = time.After(time.Until(a.due))
			}
			select {
			case <-a.ctx.Done():
			case <-changes.C:
			case <-due:
			}
		}
	})
	return a
}

// Close stops watching, and lets the machine sleep.
func (a *Alerts) Close() {
	a.cancel()
	a.workers.Wait()
}

// settings reads config.json afresh. If it is bad, the defaults serve.
func (a *Alerts) settings() (*config.Config, error) {
	saved, err := a.runs.Config.Dir.Saved()
	if err == nil {
		err = saved.Alerts.Check()
	}
	if err != nil {
		return &config.Config{}, err
	}
	return saved, nil
}

// State gives the settings and the reports.
func (a *Alerts) State() State {
	settings, err := a.settings()
	a.mu.Lock()
	defer a.mu.Unlock()
	reports := slices.AppendSeq([]Report{}, maps.Values(a.reports))
	if err != nil {
		reports = append(reports, Report{"Reading the settings", models.Now(), models.Optional(err.Error())})
	}
	slices.SortFunc(reports, func(a, b Report) int { return strings.Compare(a.Channel, b.Channel) })
	return State{settings.Alerts, reports}
}

// Save replaces the settings.
func (a *Alerts) Save(settings config.Alerts) error {
	settings.URL = strings.TrimSpace(settings.URL)
	err := a.runs.Config.Dir.Change(func(c *config.Config) error {
		c.Alerts = settings
		return settings.Check()
	})
	if err != nil {
		return models.Invalid.Errorf("bad_settings", "Nothing was saved: %v.", err)
	}
	a.mu.Lock()
	clear(a.reports)
	a.mu.Unlock()
	a.runs.Feed.Publish(Changed, "")
	return nil
}

// Test sends a message on each channel that is on, and waits. The reports say how it went.
func (a *Alerts) Test() error {
	settings, err := a.settings()
	if err == nil && settings.Alerts.NoDesktop && settings.Alerts.URL == "" {
		err = errors.New("there is no URL, and desktop notifications are off")
	}
	if err != nil {
		return models.Invalid.Errorf("bad_settings", "Nothing was sent: %v.", err)
	}
	var sending sync.WaitGroup
	for _, c := range a.channels {
		if c.on(settings.Alerts) {
			sending.Go(func() {
				a.deliver(c, delivery{settings, message{Event: "test", Title: "Viewport", Text: "Alerts work.", path: "/"}})
			})
		}
	}
	sending.Wait()
	return nil
}

func (a *Alerts) report(channel string, err error) {
	report := Report{Channel: channel, At: models.Now()}
	if err != nil {
		report.Problem = models.Optional(err.Error())
	}
	a.mu.Lock()
	a.reports[channel] = report
	a.mu.Unlock()
	a.runs.Feed.Publish(Changed, "")
}
