package handlers

import (
	"encoding/hex"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/config"
)

// Inline styles are allowed because xterm.js colours its cells with them.
const contentPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; " +
	"form-action 'self'; frame-ancestors 'none'"

// guard decides who gets in at the desktop listener. Every request passes it before any route is looked up.
type guard struct {
	runner     *runner.Runner
	hosts      []string
	cookieName string
	session    string
}

func newGuard(runs *runner.Runner, port int) *guard {
	settings := runs.Config
	g := &guard{
		runner:     runs,
		cookieName: "viewport_" + hex.EncodeToString(runs.Key.Sign("cookie name", string(settings.Dir))[:6]),
		session:    hex.EncodeToString(runs.Key.Sign("session", settings.Token)),
	}
	names := []string{"localhost", "127.0.0.1", "::1"}
	if net.ParseIP(settings.Host).IsUnspecified() {
		names = append(names, machineNames()...)
	} else {
		names = append(names, settings.Host)
	}
	for _, name := range append(names, settings.AllowedHosts...) {
		if _, _, err := net.SplitHostPort(name); err != nil {
			name = net.JoinHostPort(strings.Trim(name, "[]"), strconv.Itoa(port))
		}
		g.hosts = append(g.hosts, strings.ToLower(name))
	}
	return g
}

// machineNames lists this machine's name and addresses. Any that cannot be had can be added to allowedHosts.
func machineNames() (names []string) {
	if name, err := os.Hostname(); err == nil {
		names = append(names, name)
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			names = append(names, network.IP.String())
		}
	}
	return names
}

func (g *guard) check(c *fiber.Ctx) error {
	setSafetyHeaders(c)
	if err := checkFunnel(c); err != nil {
		return err
	}
	if err := checkHost(c, g.hosts); err != nil {
		return adviseTailscale(c, err)
	}
	if err := checkOrigin(c, scheme(c)+"://"+host(c)); err != nil {
		return err
	}
	who, err := g.identify(c)
	if err != nil {
		return adviseTailscale(c, err)
	}
	c.Locals(callerKey{}, who)
	if who.runID == "" && c.Query("token") != "" && c.Method() == fiber.MethodGet && !isAPI(c) {
		return g.startSession(c)
	}
	return c.Next()
}

func checkFunnel(c *fiber.Ctx) error {
	if c.Get("Tailscale-Funnel-Request") != "" {
		return models.Forbidden.Errorf("funnel", "Viewport is never served to the public internet. Turn Tailscale Funnel off.")
	}
	return nil
}

// adviseTailscale gives a better remedy for a refusal, if `tailscale serve` passed the request on. A tagged device has no login.
func adviseTailscale(c *fiber.Ctx, refusal error) error {
	name, _, _ := strings.Cut(c.Get(fiber.HeaderXForwardedHost), ":")
	if c.Get("Tailscale-User-Login") == "" && !strings.HasSuffix(name, ".ts.net") {
		return refusal
	}
	return models.Misdirected.Errorf("desktop_port",
		"Tailscale is serving Viewport's desktop port, which is not for phones. On your computer, run `viewport pair`. It opens the "+
			"phone listener, and gives the command that serves that instead: as a rule `tailscale serve --bg %d`.", config.DefaultMobilePort)
}

func setSafetyHeaders(c *fiber.Ctx) {
	c.Set(fiber.HeaderContentSecurityPolicy, contentPolicy)
	c.Set(fiber.HeaderXFrameOptions, "DENY")
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "same-origin")
	c.Set("Cross-Origin-Resource-Policy", "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")
}

// scheme is that of the page, which a proxy in front may serve over TLS.
func scheme(c *fiber.Ctx) string {
	if c.Get(fiber.HeaderXForwardedProto) == "https" {
		return "https"
	}
	return "http"
}

// host is the Host header. Fiber's own accessor would believe X-Forwarded-Host.
func host(c *fiber.Ctx) string { return strings.ToLower(string(c.Request().Header.Host())) }

// checkHost stops DNS rebinding, in which a stranger's page reaches this port under the stranger's name.
func checkHost(c *fiber.Ctx, allowed []string) error {
	name := host(c)
	if _, _, err := net.SplitHostPort(name); err != nil {
		name += map[string]string{"http": ":80", "https": ":443"}[scheme(c)]
	}
	if !slices.Contains(allowed, name) {
		return models.Misdirected.Errorf("bad_host",
			"Viewport does not answer to the host %q. If that name is yours, add it to allowedHosts in config.json "+
				"or to VIEWPORT_ALLOWED_HOSTS, and restart Viewport.", name)
	}
	return nil
}

// checkOrigin lets another site link to a page, and do nothing else.
func checkOrigin(c *fiber.Ctx, own string) error {
	origin, site := c.Get(fiber.HeaderOrigin), c.Get("Sec-Fetch-Site")
	followsLink := c.Method() == fiber.MethodGet && c.Get("Sec-Fetch-Dest") == "document"
	if origin != "" && origin != own || (site == "cross-site" || site == "same-site") && !followsLink {
		return models.Forbidden.Errorf("bad_origin", "The request came from another origin. Only Viewport's own pages may call it.")
	}
	return nil
}

// setCredential sets a cookie that no script can read, for as long as browsers allow.
func setCredential(c *fiber.Ctx, name, value string, secure bool) {
	c.Cookie(&fiber.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: 400 * 24 * 60 * 60,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: secure,
	})
}

// startSession swaps the token in a page's address for a cookie, so that it stays out of the history.
func (g *guard) startSession(c *fiber.Ctx) error {
	setCredential(c, g.cookieName, g.session, scheme(c) == "https")
	query := c.Request().URI().QueryArgs()
	query.Del("token")
	// One leading slash, or the browser would read the path as another site.
	target := "/" + strings.TrimLeft(c.Path(), `/\`)
	if query.Len() > 0 {
		target += "?" + query.String()
	}
	return c.Redirect(target, fiber.StatusSeeOther)
}
