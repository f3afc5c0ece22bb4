package handlers

import (
	"cmp"
	"context"
	"crypto/subtle"
	"strings"

	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/config"
)

// caller is who made a request: the operator, who may be on a paired phone, or a process of one run.
type caller struct {
	runID  string
	phone  *models.Phone
	paired context.Context // ends when the phone is revoked
}

type callerKey struct{}

func callerOf(c *fiber.Ctx) caller { return c.Locals(callerKey{}).(caller) }

// deviceOf names who made a request, for the record of decisions and steers.
func deviceOf(c *fiber.Ctx) models.Device {
	if id := callerOf(c).runID; id != "" {
		return models.Device("run " + id)
	}
	if phone := callerOf(c).phone; phone != nil {
		return phone.Name
	}
	if fromPage(c) {
		return "desktop"
	}
	return "api"
}

// access says which runs' processes may use a route. The operator may use all.
type access int

const (
	operator access = iota // none
	ownRun                 // those of the run that the path names
	anyRun
)

func (a access) check(c *fiber.Ctx) error {
	if id := callerOf(c).runID; id != "" && a != anyRun && (a != ownRun || id != c.Params("run")) {
		return refuseRun(id)
	}
	return c.Next()
}

func refuseRun(id string) error {
	return models.Forbidden.Errorf("run_rights",
		"This request comes from inside run %s, which may not do this. From your own terminal, run `viewport open`.", id)
}

func (g *guard) identify(c *fiber.Ctx) (caller, error) {
	token, inQuery := tokenOf(c)
	if inQuery && c.Method() != fiber.MethodGet {
		return caller{}, models.Unauthenticated.Errorf("token_in_query",
			"A token in the query is good for GET only. Send it as Authorization: Bearer.")
	}
	if token != "" && equal(token, g.runner.Config.Token) {
		return caller{}, nil
	}
	if id, ok := g.runner.RunOfToken(token); ok {
		return caller{runID: id}, nil
	}
	if g.isReport(c, token) {
		return caller{runID: reporter}, nil
	}
	ticket := inQuery && config.ValidTicket(token, g.runner.Config.Token)
	if token != "" && !ticket {
		return caller{}, models.Unauthenticated.Errorf("bad_token", "The token is wrong or has expired. Run `viewport open` for a link that works.")
	}
	// Other programs can come by a cookie or a ticket, so neither outweighs what the OS says of the connection.
	peer := peerOf(c, g.runner)
	trustsOwner := g.runner.Config.Loopback() && !g.runner.Config.RequireToken && !proxied(c)
	hasSession := ticket || equal(c.Cookies(g.cookieName), g.session)
	if peer.stranger || !hasSession && (!peer.owner || !trustsOwner) {
		return caller{}, models.Unauthenticated.Errorf("token_required",
			"Viewport cannot tell that this is you. Run `viewport open` for a link that carries the token.")
	}
	return caller{runID: peer.runID}, nil
}

func tokenOf(c *fiber.Ctx) (token string, inQuery bool) {
	if scheme, value, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(value)
	}
	if token = cmp.Or(token, c.Get("X-Viewport-Token")); token != "" {
		return token, false
	}
	token = c.Query("token")
	return token, token != ""
}

// proxied reports whether the connection's owner is only passing on someone else's request.
func proxied(c *fiber.Ctx) bool {
	for key := range c.Request().Header.All() {
		name := strings.ToLower(string(key))
		if name == "forwarded" || name == "via" || name == "x-real-ip" || name == "cf-connecting-ip" ||
			strings.HasPrefix(name, "x-forwarded-") || strings.HasPrefix(name, "tailscale-") {
			return true
		}
	}
	return false
}

func equal(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
