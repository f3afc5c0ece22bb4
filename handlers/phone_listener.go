package handlers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/config"
	"viewport/static"
	"viewport/views"
)

// phoneGuard decides who gets in at the phone listener.
type phoneGuard struct {
	*Server
	cookieName string
}

// forPhones makes the server of the phone listener: the way to pair, and behind it the allowed part of the table.
func (s *Server) forPhones(cookieName string) *Server {
	onPhone := &Server{Options: s.Options, phones: s.phones, started: s.started, ctx: views.OnPhone(s.ctx)}
	g := phoneGuard{onPhone, cookieName}
	app := newApp(g.checkAddress)
	app.Get("/pair", g.pairPage).Post("/pair", g.pair).Get("/app/:file", publicAsset).Use(g.checkDevice)
	allowed := PhoneRoutes()
	for _, r := range onPhone.routes() {
		if !slices.Contains(allowed, r.method+" "+r.path) {
			r.handle = desktopOnly
		}
		app.Add(r.method, r.path, s.awaitLaunch, r.handle)
	}
	onPhone.app = app
	return onPhone
}

// checkAddress refuses what not even a pairing code or a device's token makes good.
func (g phoneGuard) checkAddress(c *fiber.Ctx) error {
	setSafetyHeaders(c)
	c.SetUserContext(g.ctx)
	if err := checkFunnel(c); err != nil {
		return err
	}
	own := g.phones.Origin()
	scheme, _, _ := strings.Cut(own, "://")
	if asked, err := config.Origin(scheme + "://" + host(c)); err != nil || asked != own {
		return models.Misdirected.Errorf("bad_host",
			"The phone listener does not answer to the host %q. Run `viewport pair` on your computer for its address.", host(c))
	}
	if err := checkOrigin(c, own); err != nil {
		return err
	}
	if id := peerOf(c, g.Runner).runID; id != "" {
		return refuseRun(id)
	}
	return c.Next()
}

// cookie names the device's cookie. The prefix keeps other machines of the tailnet from setting it.
func (g phoneGuard) cookie() (name string, secure bool) {
	if strings.HasPrefix(g.phones.Origin(), "https:") {
		return "__Host-" + g.cookieName, true
	}
	return g.cookieName, false
}

func (g phoneGuard) checkDevice(c *fiber.Ctx) error {
	token, inQuery := tokenOf(c)
	if name, _ := g.cookie(); token == "" || inQuery {
		token = c.Cookies(name)
	}
	device, paired, err := g.phones.Identify(token)
	switch {
	case err == nil:
		c.Locals(callerKey{}, caller{phone: device, paired: paired})
		return c.Next()
	case !models.Unauthenticated.Is(err):
	case fromPage(c):
		navigate(c, "/pair")
	case wantsPage(c):
		return g.pairPage(c.Status(fiber.StatusUnauthorized))
	}
	return err
}

// pairPage spends nothing, so a scanner's preview of the link does no harm.
func (phoneGuard) pairPage(c *fiber.Ctx) error {
	kinds, name := []string{"iPhone", "iPad", "Android"}, ""
	if i := slices.IndexFunc(kinds, func(kind string) bool { return strings.Contains(c.Get(fiber.HeaderUserAgent), kind) }); i >= 0 {
		name = kinds[i]
	}
	return render(c, views.PairPage(c.Query("code"), cmp.Or(name, "Phone"), ""))
}

func (g phoneGuard) pair(c *fiber.Ctx) error {
	code, name, err := pairRequest(c)
	var token string
	if err == nil {
		token, err = g.phones.Pair(code, name)
	}
	if err != nil && wantsPage(c) {
		status, shown := describe(c, err)
		return render(c.Status(status), views.PairPage(code, name, shown.Message))
	}
	if err != nil {
		return err
	}
	cookie, secure := g.cookie()
	if setCredential(c, cookie, token, secure); wantsPage(c) {
		return c.Redirect("/inbox", fiber.StatusSeeOther)
	}
	return c.JSON(struct {
		Token string `json:"token"`
	}{token})
}

// pairRequest reads JSON or a plain form, since the pairing page has no script.
func pairRequest(c *fiber.Ctx) (code, name string, err error) {
	body, err := readBody(c)
	if err != nil {
		return "", "", err
	}
	var request struct{ Code, Name string }
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		err = json.Unmarshal(body, &request)
	} else {
		var form url.Values
		form, err = url.ParseQuery(string(body))
		request.Code, request.Name = form.Get("code"), form.Get("name")
	}
	if err != nil {
		return "", "", models.Invalid.Errorf("bad_body", `The body needs "code" and "name", as JSON or a form: %v.`, err)
	}
	return request.Code, request.Name, nil
}

// publicAsset serves the style sheet, the manifest and the icons, which are fetched before pairing or without cookies.
func publicAsset(c *fiber.Ctx) error {
	name := c.Params("file")
	if name != "app.css" {
		name = "app/" + name
	}
	data, err := static.Asset(name)
	if err != nil {
		return fiber.ErrNotFound
	}
	return c.Type(path.Ext(name)).Send(data)
}
