package handlers

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"viewport/models"
	"viewport/runner/feed"
	"viewport/runner/phone"
	"viewport/views"
)

func (s *Server) phoneRegions(query url.Values) []region {
	if query.Get("page") != "settings" {
		return nil
	}
	return []region{{id: "devices", on: []feed.Topic{{Kind: phone.Changed}}, ticks: true, view: func() (templ.Component, error) {
		phones, err := s.Runner.DB.Phones()
		return views.Devices(s.phones.Origin(), phones), err
	}}}
}

func (s *Server) offerPairing(c *fiber.Ctx) error {
	// `viewport pair` sends the server's token from wherever it is run, so here even that does not outweigh the OS.
	if id := peerOf(c, s.Runner).runID; id != "" {
		return refuseRun(id)
	}
	setup, err := bind[phone.Setup](c)
	if err != nil {
		return err
	}
	pairing, err := s.phones.Offer(s.ctx, setup)
	if err != nil {
		return err
	}
	if fromPage(c) {
		return render(c, views.PairingOffer(pairing))
	}
	return c.Status(fiber.StatusCreated).JSON(pairing)
}

func (s *Server) listDevices(c *fiber.Ctx) error {
	phones, err := s.Runner.DB.Phones()
	if err != nil {
		return err
	}
	return c.JSON(struct {
		Devices []models.Phone `json:"devices"`
	}{phones})
}

func (s *Server) revokeDevice(c *fiber.Ctx) error {
	id, err := c.ParamsInt("device")
	if err != nil {
		return models.NotFound.Errorf("not_found", "There is no device %s.", c.Params("device"))
	}
	return acknowledge(c, fiber.StatusOK, s.phones.Revoke(int64(id)))
}
