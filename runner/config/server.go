package config

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// ErrServed means that another server has the data folder.
var ErrServed = errors.New("a server already has this data folder")

// ErrNoServer means that no server has the data folder.
var ErrNoServer = errors.New("no server is running")

// Server says where the folder's server listens, or last listened.
type Server struct {
	PID   int    `json:"pid"`
	Host  string `json:"host"`
	Port  int    `json:"port"`
	Token string `json:"token"`
	// ChosenToken says that the token came from VIEWPORT_TOKEN, so a restart has to pass it on.
	ChosenToken bool `json:"chosenToken"`
}

// URL is the address at which this machine reaches the server.
func (s Server) URL() string {
	host := s.Host
	if net.ParseIP(host).IsUnspecified() {
		host = defaultHost
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(s.Port))
}

// Claim is a server's hold on its data folder. The kernel ends it if the server dies.
//
// It has two locks. The first keeps other servers out. The second is taken once server.json is
// current, so that no command sends the token to a port that a dead server once had.
type Claim struct {
	dir            Dir
	owner, serving *flock.Flock
}

// Claim takes the folder for this process, or fails with ErrServed.
func (d Dir) Claim() (*Claim, error) {
	claim := &Claim{dir: d, owner: flock.New(d.Join("server.lock")), serving: flock.New(d.Join("serving.lock"))}
	// A server that was killed a moment ago may not have lost its lock yet.
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_, err := claim.owner.TryLockContext(ctx, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrServed
	}
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	return claim, nil
}

// Announce lets commands find the server.
func (c *Claim) Announce(server Server) error {
	data, err := json.Marshal(server)
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(c.dir.Join("server.json"), data, 0o600, renameio.WithTempDir(string(c.dir))); err != nil {
		return err
	}
	return c.serving.Lock()
}

// Release gives the folder up.
func (c *Claim) Release() error { return errors.Join(c.owner.Unlock(), c.serving.Unlock()) }

// LastServer says where the folder's server last listened, whether or not it still runs.
func (d Dir) LastServer() (server Server, err error) {
	err = ReadJSON(d.Join("server.json"), &server)
	return server, err
}

// Server finds the running server, or fails with ErrNoServer.
func (d Dir) Server() (Server, error) {
	probe := flock.New(d.Join("serving.lock"))
	defer probe.Close()
	free, err := probe.TryRLock()
	if free || errors.Is(err, fs.ErrNotExist) {
		return Server{}, ErrNoServer
	}
	if err != nil {
		return Server{}, fmt.Errorf("look for the server: %w", err)
	}
	return d.LastServer()
}
