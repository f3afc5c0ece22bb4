package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
)

// DefaultMobilePort is the phone listener's port unless another is chosen.
const DefaultMobilePort = 3334

// Mobile sets up the phone listener.
type Mobile struct {
	Enabled  bool   `json:"enabled,omitempty"`
	Port     *int   `json:"port,omitempty"`     // 0 is any free one
	URL      string `json:"url,omitempty"`      // the address that phones open, if it was chosen
	FoundURL string `json:"foundUrl,omitempty"` // the one that tailscale last gave
	// Required says that a flag asked for the listener, so the server must not start without it.
	Required bool `json:"-"`
}

// Check reports a setting that cannot be used.
func (m Mobile) Check() (err error) {
	if m.Port != nil && (*m.Port < 0 || *m.Port > 65535) {
		return fmt.Errorf("the mobile port must be from 0 to 65535, not %d", *m.Port)
	}
	if m.URL != "" {
		_, err = Origin(m.URL)
	}
	return err
}

// Address is the origin that phones open, or empty if there is none that can be used.
func (m Mobile) Address() string {
	origin, _ := Origin(cmp.Or(m.URL, m.FoundURL))
	return origin
}

// Origin spells an address as a browser does in its Origin header.
func Origin(address string) (string, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(address)))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil ||
		strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", fmt.Errorf("the mobile URL must be like https://box.example.ts.net, with no path, not %q", address)
	}
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme]), nil
}
