// Package peer connects the nodes of a cluster. Calls and streams to one node
// share an HTTP/2 connection over TLS 1.3, on which both ends have proved that
// they hold the cluster's key. Nothing is ever sent twice.
package peer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// A peer that has been quiet is pinged, and given up if it stays so.
	quietTime = 500 * time.Millisecond
	patience  = 2 * time.Second

	maxStreams        = 1 << 16  // open at once from one node to another; more wait
	frameBytes        = 64 << 10 // how long one stream can hold up the others
	streamWindowBytes = 4 << 20  // sent but not yet read
	linkWindowBytes   = 1 << 30  // the same for all streams, so that a few stalled ones stop no other
)

var (
	// ErrUnreachable means that no service was reached, so trying again is safe.
	ErrUnreachable = errors.New("the node cannot be reached")

	// ErrLost means that the exchange broke off, and the service may have run.
	ErrLost = errors.New("the connection to the node was lost")
)

// Target is a node and where it listens. Another node at that address refuses
// what is meant for it.
type Target struct {
	ID, Address string
}

// Config says who an Endpoint is.
type Config struct {
	ID       string
	Key      []byte       // of KeyBytes
	Listener net.Listener // which Close closes
	Log      *slog.Logger
}

// Endpoint is one node's end of all its connections.
type Endpoint struct {
	id        string
	server    *http.Server
	transport *http.Transport
	life      context.Context
	end       context.CancelFunc
	tasks     sync.WaitGroup

	mu       sync.RWMutex
	services map[string]*service // by path
	links    map[string]*link    // by address
}

// Listen starts answering other nodes.
func Listen(cfg Config) (*Endpoint, error) {
	secure, err := identity(cfg.Key)
	if err != nil {
		return nil, fmt.Errorf("make the cluster's certificate: %w", err)
	}
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	tuning := &http.HTTP2Config{
		MaxConcurrentStreams:          maxStreams,
		MaxReadFrameSize:              frameBytes,
		MaxReceiveBufferPerStream:     streamWindowBytes,
		MaxReceiveBufferPerConnection: linkWindowBytes,
		SendPingTimeout:               quietTime,
		PingTimeout:                   patience,
		WriteByteTimeout:              quietTime + patience,
	}
	e := &Endpoint{id: cfg.ID, services: map[string]*service{}, links: map[string]*link{}}
	e.life, e.end = context.WithCancel(context.Background())
	e.transport = &http.Transport{TLSClientConfig: secure.Clone(), Protocols: &protocols, HTTP2: tuning, DisableCompression: true}
	e.server = &http.Server{
		Handler:           http.HandlerFunc(e.dispatch),
		TLSConfig:         secure,
		Protocols:         &protocols,
		HTTP2:             tuning,
		ReadHeaderTimeout: patience, // which bounds the handshake
		ErrorLog:          slog.NewLogLogger(cfg.Log.Handler(), slog.LevelDebug),
	}
	e.tasks.Go(func() {
		if err := e.server.ServeTLS(cfg.Listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			cfg.Log.Error("other nodes can no longer connect", "error", err)
		}
	})
	return e, nil
}

// Close breaks every connection, and waits for the services to return.
func (e *Endpoint) Close() error {
	e.mu.Lock()
	e.end()
	services, links := e.services, e.links
	e.services, e.links = map[string]*service{}, map[string]*link{}
	e.mu.Unlock()
	err := e.server.Close()
	e.tasks.Wait()
	for _, l := range links {
		l.close()
	}
	for _, s := range services {
		s.stop()
	}
	return err
}
