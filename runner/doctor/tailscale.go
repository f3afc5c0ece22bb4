package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"viewport/runner"
	"viewport/runner/config"
)

const (
	tailscaleSubject = "Tailscale"
	// macApp is where the macOS app keeps its command.
	macApp = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
)

// serveConfig is the answer of `tailscale serve status --json`.
type serveConfig struct {
	TCP map[string]struct{ TCPForward string }
	Web map[string]struct {
		Handlers map[string]struct{ Proxy string }
	}
	AllowFunnel          map[string]bool
	Foreground, Services map[string]serveConfig
}

// ports are those of Viewport's two listeners.
type ports struct{ desktop, phone int }

func checkTailscale(ctx context.Context, env []string, settings *config.Config) []Finding {
	program, err := runner.FindProgram("tailscale", env)
	if err != nil {
		program, err = runner.FindProgram(macApp, env)
	}
	if err != nil {
		return []Finding{{Note, tailscaleSubject, "not installed", "Only a phone needs it: https://tailscale.com/download"}}
	}
	ask := func(answer any, args ...string) error {
		text, err := output(ctx, env, program, args...)
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(text), answer)
	}
	var status struct{ BackendState string }
	var served serveConfig
	if err = ask(&status, "status", "--json"); err == nil && status.BackendState == "Running" {
		err = ask(&served, "serve", "status", "--json")
	}
	switch {
	case err != nil:
		return []Finding{{Note, tailscaleSubject, "cannot be asked: " + err.Error(), "To use a phone, start Tailscale and run `tailscale up`."}}
	case status.BackendState != "Running":
		return []Finding{{Note, tailscaleSubject, "its state is " + status.BackendState, "To use a phone, run `tailscale up`."}}
	}
	own := portsOf(settings)
	if findings := served.check(own); len(findings) > 0 {
		return findings
	}
	return []Finding{{Note, tailscaleSubject, "running, but it does not serve Viewport", "To use a phone, run `viewport --mobile` and " + own.serveCommand() + "."}}
}

func portsOf(settings *config.Config) ports {
	own := ports{desktop: *cmp.Or(settings.Port, new(config.DefaultPort)), phone: *cmp.Or(settings.Mobile.Port, new(config.DefaultMobilePort))}
	if server, err := settings.Dir.Server(); err == nil {
		own.desktop = server.Port
	}
	return own
}

func (p ports) serveCommand() string { return fmt.Sprintf("`tailscale serve --bg %d`", p.phone) }

// check judges each route that leads to Viewport.
func (c serveConfig) check(own ports) (findings []Finding) {
	add := func(level Level, detail, remedy string) {
		findings = append(findings, Finding{level, tailscaleSubject, detail, remedy})
	}
	redo := "Remove that route (`tailscale serve reset` removes all), and run " + own.serveCommand() + "."
	for _, port := range slices.Sorted(maps.Keys(c.TCP)) {
		if target := localPort(c.TCP[port].TCPForward); target == own.desktop || target == own.phone {
			add(Fault, fmt.Sprintf("port %s is forwarded as raw TCP to Viewport's port %d, so its callers look local", port, target), redo)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(c.Web)) {
		for _, path := range slices.Sorted(maps.Keys(c.Web[host].Handlers)) {
			switch target := localPort(c.Web[host].Handlers[path].Proxy); {
			case target != own.desktop && target != own.phone:
			case c.AllowFunnel[host]:
				add(Fault, host+" is open to the whole internet through Funnel", redo)
			case target == own.desktop:
				add(Fault, fmt.Sprintf("%s leads to the desktop's port %d, not the phone's", host, target), redo)
			case path != "/":
				add(Fault, fmt.Sprintf("%s serves Viewport under %s, and it works only at /", host, path), redo)
			default:
				add(OK, fmt.Sprintf("%s leads to the phone's port %d", host, target), "")
			}
		}
	}
	for _, nested := range slices.Concat(slices.Collect(maps.Values(c.Foreground)), slices.Collect(maps.Values(c.Services))) {
		findings = append(findings, nested.check(own)...)
	}
	return findings
}

// localPort gives the port of a target on this machine, or else -1.
func localPort(target string) int {
	if !strings.Contains(target, "://") {
		target = "tcp://" + target
	}
	address, err := url.Parse(target)
	if err != nil || !(&config.Config{Host: address.Hostname()}).Loopback() {
		return -1
	}
	if port, err := strconv.Atoi(address.Port()); err == nil {
		return port
	}
	return -1
}
