package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"viewport/runner/client"
	"viewport/runner/config"
)

// listen opens the chosen port. With none chosen it takes the default, else the one it had last, else any.
func listen(settings *config.Config) (listener net.Listener, err error) {
	ports := []int{config.DefaultPort, 0}
	if settings.Port != nil {
		ports = []int{*settings.Port}
	} else if last, err := settings.Dir.LastServer(); err == nil {
		ports = []int{config.DefaultPort, last.Port, 0}
	}
	for _, port := range ports {
		if listener, err = net.Listen("tcp", net.JoinHostPort(settings.Host, strconv.Itoa(port))); err == nil {
			return listener, nil
		}
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d is in use by %s; choose another with --port, or 0 for any free one",
			ports[0], occupant(config.Server{Host: settings.Host, Port: ports[0]}))
	}
	return nil, err
}

// occupant says what answers at an address. It is sent no token.
func occupant(address config.Server) string {
	probe := http.Client{
		Timeout: time.Second, Transport: &http.Transport{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := probe.Get(address.URL() + "/api/health")
	if err != nil {
		return "something other than Viewport"
	}
	defer response.Body.Close()
	var health client.Health
	switch {
	case response.Header.Get("Server") != client.ServerHeader:
		return "something other than Viewport"
	case json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&health) != nil || health.DataDir == "":
		return "another Viewport, which is another user's or needs its token"
	}
	return fmt.Sprintf("another Viewport, with the data folder %q", health.DataDir)
}
