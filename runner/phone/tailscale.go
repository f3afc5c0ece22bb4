package phone

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	tailscalePatience    = 5 * time.Second
	httpsPort, sparePort = "443", "8443"
)

// Step is something that is left for the user to do.
type Step struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// tailnet is what the tailscale command says of this machine.
type tailnet struct {
	name   string
	served []serveConfig
}

// serveConfig is the answer of `tailscale serve status --json`. Web and AllowFunnel are keyed by host:port.
type serveConfig struct {
	TCP map[string]struct{ TCPForward string }
	Web map[string]struct {
		Handlers map[string]struct{ Proxy string }
	}
	AllowFunnel map[string]bool
	Foreground  map[string]serveConfig
	Services    map[string]serveConfig
}

func askTailscale(ctx context.Context) (*tailnet, error) {
	ctx, cancel := context.WithTimeout(ctx, tailscalePatience)
	defer cancel()
	var status struct {
		BackendState string
		Self         struct{ DNSName string }
	}
	if err := tailscaleJSON(ctx, &status, "status", "--json"); err != nil {
		return nil, err
	}
	if status.BackendState != "Running" {
		return nil, fmt.Errorf("the state of Tailscale is %q, so run `tailscale up`", status.BackendState)
	}
	if status.Self.DNSName == "" {
		return nil, errors.New("it has none, so turn MagicDNS on")
	}
	var served serveConfig
	_ = tailscaleJSON(ctx, &served, "serve", "status", "--json") // without it, the user is told to set serving up
	return &tailnet{
		name: strings.ToLower(strings.TrimSuffix(status.Self.DNSName, ".")),
		served: slices.Concat([]serveConfig{served},
			slices.Collect(maps.Values(served.Foreground)), slices.Collect(maps.Values(served.Services))),
	}, nil
}

func tailscaleJSON(ctx context.Context, result any, args ...string) error {
	cmd := exec.CommandContext(ctx, "tailscale", args...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return fmt.Errorf("tailscale said %.300q", strings.TrimSpace(string(exit.Stderr)))
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("the server has no tailscale command on its PATH")
	}
	if err == nil {
		err = json.Unmarshal(out, result)
	}
	return err
}

// reaches reports whether a target such as http://127.0.0.1:3334 has this port.
func reaches(target string, port int) bool {
	return strings.HasSuffix(strings.TrimSuffix(target, "/"), fmt.Sprint(":", port))
}

func serveCommand(port int, public string) string {
	if public == httpsPort {
		return fmt.Sprint("tailscale serve --bg ", port)
	}
	return fmt.Sprint("tailscale serve --bg --https=", public, " ", port)
}

// proxyStep is for an address that the user chose, of which Viewport cannot tell whether it is served.
func proxyStep(origin string, port int) Step {
	public := httpsPort
	if _, chosen, err := net.SplitHostPort(strings.TrimPrefix(origin, "https://")); err == nil && strings.HasPrefix(origin, "https:") {
		public = chosen
	}
	return Step{
		Text:    fmt.Sprintf("A proxy must pass %s on to 127.0.0.1:%d, keeping the Host header. With Tailscale:", origin, port),
		Command: serveCommand(port, public),
	}
}

// address gives the URL at which phones reach the listener, and what must be done first.
// It never advises replacing what is served for another program.
func (t *tailnet) address(port, desktopPort int) (url string, todo []Step) {
	public := httpsPort
	for _, served := range t.served {
		for _, site := range slices.Sorted(maps.Keys(served.Web)) {
			root, taken := served.Web[site].Handlers["/"]
			if reaches(root.Proxy, port) && !strings.HasSuffix(site, ":80") {
				return "https://" + site, nil
			}
			if taken && site == net.JoinHostPort(t.name, httpsPort) && !reaches(root.Proxy, desktopPort) {
				public = sparePort
			}
		}
	}
	return "https://" + net.JoinHostPort(t.name, public),
		[]Step{{Text: "Serve the phone listener on your tailnet:", Command: serveCommand(port, public)}}
}

// hazards lists the ways in which Viewport is served that it should not be.
func (t *tailnet) hazards(port, desktopPort int) (todo []Step) {
	warn := func(format string, args ...any) {
		todo = append(todo, Step{Text: fmt.Sprintf(format, args...), Command: "tailscale serve status"})
	}
	for _, served := range t.served {
		for public, forward := range served.TCP {
			if reaches(forward.TCPForward, desktopPort) {
				warn("Port %s is a raw TCP forward to the desktop port, so your whole tailnet looks like you. Remove it, or set requireToken. It is listed by:", public)
			}
		}
		for site, web := range served.Web {
			for _, handler := range web.Handlers {
				if reaches(handler.Proxy, desktopPort) {
					warn("%s leads to the desktop port, which is not for phones. Replace or remove it. It is listed by:", site)
				}
				if reaches(handler.Proxy, port) && served.AllowFunnel[site] {
					warn("Funnel is on for %s. Viewport refuses its traffic, so turn it off. It is listed by:", site)
				}
			}
		}
	}
	return todo
}
