// Package config finds the data folder and reads the settings: flag, then environment, then config.json.
package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// DefaultPort is tried first when no port is chosen.
const DefaultPort = 3333

const defaultHost = "127.0.0.1"

// Config holds the settings.
type Config struct {
	Dir          Dir       `json:"-"`
	Token        string    `json:"-"`
	EnvFile      string    `json:"-"` // read at each launch
	Host         string    `json:"host,omitempty"`
	Port         *int      `json:"port,omitempty"` // nil is DefaultPort, or any free port if that is busy
	RequireToken bool      `json:"requireToken,omitempty"`
	AllowedHosts []string  `json:"allowedHosts,omitempty"`
	Worktrees    Worktrees `json:"worktrees,omitzero"`
	Mobile       Mobile    `json:"mobile,omitzero"`
	Alerts       Alerts    `json:"alerts,omitzero"`
	Retention    Retention `json:"retention,omitzero"`
	General
	Connections
	Accounting
	Ptc
}

// Load reads the settings from the environment and from config.json in the data folder.
func Load() (*Config, error) {
	dir, err := FindDir()
	if err != nil {
		return nil, err
	}
	c, err := dir.Saved()
	if err != nil {
		return nil, err
	}
	c.Token = os.Getenv("VIEWPORT_TOKEN")
	c.Host = cmp.Or(os.Getenv("VIEWPORT_HOST"), c.Host, defaultHost)
	c.General = c.WithDefaults()
	c.AllowedHosts = append(c.AllowedHosts, strings.Fields(strings.ReplaceAll(os.Getenv("VIEWPORT_ALLOWED_HOSTS"), ",", " "))...)
	for _, name := range []string{"VIEWPORT_PORT", "PORT"} {
		if text := strings.TrimSpace(os.Getenv(name)); text != "" {
			port, err := strconv.Atoi(text)
			if err != nil {
				return nil, fmt.Errorf("%s is %q, which is not a port number", name, text)
			}
			c.Port = &port
			break
		}
	}
	return c, c.Check()
}

// Check reports a setting that is out of range.
func (c *Config) Check() error {
	if c.Port != nil && (*c.Port < 0 || *c.Port > 65535) {
		return fmt.Errorf("the port must be from 0 to 65535, not %d", *c.Port)
	}
	if err := c.CheckGeneral(); err != nil {
		return fmt.Errorf("%s: %w", c.Dir.Join("config.json"), err)
	}
	return nil
}

// Loopback reports whether the server listens to this machine alone.
func (c *Config) Loopback() bool {
	addr, err := netip.ParseAddr(c.Host)
	return strings.EqualFold(c.Host, "localhost") || err == nil && addr.IsLoopback()
}

// ExpandHome resolves a leading ~ as a shell would.
func ExpandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}
