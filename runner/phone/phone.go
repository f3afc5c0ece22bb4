// Package phone opens the phone listener, pairs devices, and knows them by their tokens.
//
// Nothing about a connection earns trust here: a proxy makes every client look local.
// A token is stored only as its hash, and a pairing code only in memory.
package phone

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"time"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
	"viewport/runner/feed"
)

// Changed is published when a device is paired or revoked, or the listener's address changes.
const Changed feed.Kind = "phones"

// Phones is the phone listener's state.
type Phones struct {
	db          *models.DB
	feed        *feed.Feed
	dir         config.Dir
	desktopPort int
	serve       func(net.Listener)
	now         func() time.Time

	mu       sync.Mutex
	settings config.Mobile
	listener net.Listener
	code     code
	misses   []time.Time // of recent wrong codes
	terms    map[int64]term
}

// New makes the state. Serve is given each listener that is opened, and returns once that is closed.
func New(runs *runner.Runner, desktopPort int, serve func(net.Listener)) *Phones {
	return &Phones{
		db: runs.DB, feed: runs.Feed, dir: runs.Config.Dir, settings: runs.Config.Mobile,
		desktopPort: desktopPort, serve: serve, now: models.Now, terms: map[int64]term{},
	}
}

// Start opens the listener if the settings ask for it. One that was only remembered never keeps the server from starting.
func (p *Phones) Start(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.settings.Enabled {
		return nil
	}
	err := p.settings.Check()
	if err == nil {
		err = p.listenLocked(p.settings.Port)
	}
	if err != nil && p.settings.Required {
		return err
	}
	if err == nil && p.originLocked() == "" {
		var tailnet *tailnet
		if tailnet, err = askTailscale(ctx); err == nil {
			p.settings.FoundURL, _ = tailnet.address(*p.settings.Port, p.desktopPort)
		}
	}
	if err != nil {
		slog.Warn("phones cannot connect; `viewport pair` sets them up again", "error", err)
	}
	return nil
}

// listenLocked opens the listener, or moves it to another port.
func (p *Phones) listenLocked(chosen *int) error {
	port := *cmp.Or(chosen, p.settings.Port, new(config.DefaultMobilePort))
	if p.listener != nil && (port == 0 || port == *p.settings.Port) {
		return nil
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return models.Conflict.Errorf("mobile_port", "The phone listener cannot be opened (%v). Choose another port with --mobile-port.", err)
	}
	if p.listener != nil {
		p.listener.Close()
	}
	p.listener, p.settings.Port = listener, new(listener.Addr().(*net.TCPAddr).Port)
	go p.serve(listener)
	return nil
}

// Origin is the only address under which the listener answers. It is empty while there is none.
func (p *Phones) Origin() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.originLocked()
}

func (p *Phones) originLocked() string {
	if p.listener == nil {
		return ""
	}
	return p.settings.Address()
}

// Setup overrides where the listener is, from now on.
type Setup struct {
	URL  string `json:"url,omitempty" form:"url"`
	Port *int   `json:"port,omitempty" form:"-"`
}

// enable turns the listener on and remembers that. It gives the steps that are left to the user.
func (p *Phones) enable(ctx context.Context, setup Setup) (todo []Step, err error) {
	if err := (config.Mobile{URL: setup.URL, Port: setup.Port}).Check(); err != nil {
		return nil, models.Invalid.Errorf("bad_mobile", "Nothing was changed: %v.", err)
	}
	tailnet, unknown := askTailscale(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	chosen := cmp.Or(setup.URL, p.settings.URL)
	if chosen == "" && unknown != nil {
		return nil, models.Unavailable.Errorf("no_mobile_url",
			"Viewport cannot find this machine's tailnet name: %v. Set Tailscale up, or give the address that phones will open: "+
				"`viewport pair --mobile-url https://NAME`.", unknown)
	}
	if err := p.listenLocked(setup.Port); err != nil {
		return nil, err
	}
	p.settings.Enabled, p.settings.URL = true, chosen
	port := *p.settings.Port
	if chosen == "" {
		p.settings.FoundURL, todo = tailnet.address(port, p.desktopPort)
	} else {
		todo = []Step{proxyStep(p.originLocked(), port)}
	}
	if tailnet != nil {
		todo = append(todo, tailnet.hazards(port, p.desktopPort)...)
	}
	p.feed.Publish(Changed, "")
	return todo, p.dir.Change(func(saved *config.Config) error {
		saved.Mobile = p.settings
		return nil
	})
}
