package config

import (
	"errors"
	"net/url"
	"time"
)

// The forms in which an alert is posted.
const (
	Ntfy    = "ntfy"
	Webhook = "json"
)

const defaultAlertDelay, maxAlertDelay = 30 * time.Second, 24 * time.Hour

// Alerts says how the user is told of runs that need them.
type Alerts struct {
	URL          string  `json:"url,omitempty" form:"url"`
	Format       string  `json:"format,omitempty" form:"format"` // if empty, ntfy for a host with that in its name
	AfterSeconds float64 `json:"afterSeconds,omitempty" form:"afterSeconds"`
	NoDesktop    bool    `json:"noDesktop,omitempty" form:"-"`
	NoTurns      bool    `json:"noTurns,omitempty" form:"-"`
	NoEnds       bool    `json:"noEnds,omitempty" form:"-"`
	KeepAwake    bool    `json:"keepAwake,omitempty" form:"keepAwake"`
}

// Delay is how long something may wait before it raises an alert.
func (a Alerts) Delay() time.Duration {
	if a.AfterSeconds == 0 {
		return defaultAlertDelay
	}
	return time.Duration(a.AfterSeconds * float64(time.Second))
}

// Check reports a setting that cannot work.
func (a Alerts) Check() error {
	address, err := url.Parse(a.URL)
	switch {
	case a.URL != "" && (err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("the url must start with http:// or https:// and name a host")
	case a.Format != "" && a.Format != Ntfy && a.Format != Webhook:
		return errors.New("the format must be ntfy or json")
	case !(a.AfterSeconds >= 0 && a.AfterSeconds <= maxAlertDelay.Seconds()):
		return errors.New("afterSeconds must be from 0, which means 30, to 86400")
	}
	return nil
}
