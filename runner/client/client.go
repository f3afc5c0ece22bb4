// Package client calls the server of a data folder over HTTP, and has the bodies that both sides share.
//
// It looks the server up afresh for each call, so it follows a restart, and never sends the token
// to a port that the server has left.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"syscall"

	"viewport/models"
	"viewport/runner/config"
)

// ServerHeader is the Server header of every answer, refusals too.
const ServerHeader = "Viewport"

// Client calls one data folder's server.
type Client struct {
	Dir  config.Dir
	http *http.Client
}

// New makes a client. It uses no proxy, whatever the environment says.
func New(dir config.Dir) *Client {
	return &Client{Dir: dir, http: &http.Client{Transport: &http.Transport{ReadBufferSize: 64 << 10, DisableCompression: true}}}
}

// Open makes a request with a JSON body, or none if that is nil, and gives the body of the answer.
// A refusal is a *models.Error. With config.ErrNoServer the request is known not to have arrived.
func (c *Client) Open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	server, err := c.Dir.Server()
	if err != nil {
		return nil, err
	}
	var encoded []byte
	if body != nil {
		if encoded, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, server.URL()+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+server.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, config.ErrNoServer
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	refusal := &models.Error{}
	if err := json.NewDecoder(response.Body).Decode(refusal); err != nil {
		return nil, fmt.Errorf("%s answered %s", server.URL(), response.Status)
	}
	return nil, refusal
}

// Call is Open for an answer in JSON, which it reads into result unless that is nil.
func (c *Client) Call(ctx context.Context, method, path string, body, result any) error {
	answer, err := c.Open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	data, err := io.ReadAll(answer)
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(data, result)
}

// Refused reports whether the server refused a call with this code.
func Refused(err error, code string) bool {
	refusal, ok := errors.AsType[*models.Error](err)
	return ok && refusal.Code == code
}
