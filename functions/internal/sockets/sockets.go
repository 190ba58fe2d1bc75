// Package sockets is a script's TCP: connect() of cloudflare:sockets, the
// Hyperdrive binding, and the connections beneath node:net.
//
// The server holds each socket and ends its TLS. A socket belongs to the request
// or the object that opened it, and closes with it.
package sockets

import (
	"net"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/streams"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// API is the socket classes of one isolate.
type API struct {
	network
	streams     *streams.API
	sockets     func() *js.Class[socket]
	hyperdrives func() *js.Class[hyperdrive]
}

// New returns the API. Its classes are built when first needed.
func New(realm *js.Realm, l *loop.Loop, s *streams.API) *API {
	a := &API{network: network{realm, l}, streams: s}
	a.sockets = js.Hidden("Socket", a.socketClass)
	a.hyperdrives = js.Hidden("Hyperdrive", a.hyperdriveClass)
	return a
}

// Connect is connect(address, options).
func (a *API) Connect(call js.Call) goja.Value {
	a.Need(call, 1)
	host, port := a.address(call.Argument(0))
	transport := "off"
	if value := a.Option(call.Argument(1), "secureTransport"); value != nil {
		transport = value.String()
	}
	if transport != "off" && transport != "on" && transport != "starttls" {
		panic(a.NewTypeError("Unsupported value in secureTransport socket option: %.60s", transport))
	}
	halfOpen := a.Flag(call.Argument(1), "allowHalfOpen")

	c := a.dial(host, port)
	if transport == "on" {
		plain := c
		c = plain.successor()
		plain.secure(c, &wire.Handshake{ServerName: c.host})
	}
	return a.newSocket(&socket{conn: c, address: net.JoinHostPort(c.host, port), transport: transport, halfOpen: halfOpen})
}

// address reads "host:port" or {hostname, port}.
func (a *API) address(value goja.Value) (host, port string) {
	if object, ok := value.(*goja.Object); ok {
		hostname := a.Option(object, "hostname")
		if hostname == nil {
			panic(a.NewTypeError("Specified address is missing hostname."))
		}
		return hostname.String(), a.Member(object, "port").String()
	}
	host, port, err := net.SplitHostPort(value.String())
	if err != nil {
		panic(a.NewTypeError("Specified address could not be parsed: %.60q is not host:port.", value.String()))
	}
	return host, port
}

// network is what the classes share.
type network struct {
	*js.Realm
	loop *loop.Loop
}

func (n network) task() *loop.Task {
	t, err := n.loop.Current()
	n.Must(err)
	return t
}

// dial throws if the address could not be one. Any other failure comes later.
func (n network) dial(host, port string) *conn {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		host = strings.TrimSuffix(inner, "]")
	}
	m := &wire.Dial{Host: host}
	m.Port, _ = strconv.Atoi(port) // Check refuses what a malformed one gives
	n.Must(m.Check())
	t := n.task()
	m.Socket = t.NextID()
	c := newConn(n.loop, t, m.Socket, host)
	t.Call(wire.CallConnect, m, nil, c.opened)
	return c
}

// failure makes the Error that a script sees, or returns nil for none.
func (n network) failure(err error) goja.Value {
	if err == nil {
		return nil
	}
	failure := n.NewError("Error", "%s", err)
	if code := wire.ErrorCode(err.Error()); code != "" {
		js.Check(failure.Set("code", code))
	}
	return failure
}
