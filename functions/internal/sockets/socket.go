package sockets

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/streams"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// socket is Cloudflare's Socket. It is closed once both of its halves are.
type socket struct {
	api       *API
	conn      *conn
	address   string
	transport string // as secureTransport names it
	halfOpen  bool   // writing may go on after the peer has closed its half

	streams        *streams.Duplex
	opened, closed *outcome
	failure        goja.Value

	readOver, writeOver bool
	closing, upgraded   bool
}

func (a *API) socketClass(name string) *js.Class[socket] {
	c := js.NewClass[socket](a.Realm, name, nil)
	c.Getter("readable", func(s *socket) any { return s.streams.Readable })
	c.Getter("writable", func(s *socket) any { return s.streams.Writable })
	c.Getter("opened", func(s *socket) any { return s.opened.promise })
	c.Getter("closed", func(s *socket) any { return s.closed.promise })
	c.Getter("secureTransport", func(s *socket) any { return s.transport })
	c.Getter("upgraded", func(s *socket) any { return s.upgraded })
	c.Method("close", (*socket).close)
	c.Method("startTls", (*socket).startTLS)
	return c
}

func (a *API) newSocket(s *socket) goja.Value {
	s.api, s.opened, s.closed = a, a.newOutcome(), a.newOutcome()
	s.streams = a.streams.NewDuplex(incoming{s}, outgoing{s})
	s.conn.onEOF, s.conn.onFail = s.peerDone, s.fail
	s.conn.whenOpen(func(err error) {
		if err != nil {
			s.opened.reject(s.reason(err))
			return
		}
		info := a.NewObject()
		js.Check(errors.Join(info.Set("remoteAddress", s.address), info.Set("localAddress", goja.Undefined())))
		s.opened.resolve(info)
	})
	return a.sockets().Wrap(s)
}

// reason is the same Error for everything that one failure breaks.
func (s *socket) reason(err error) goja.Value {
	if err != nil && s.failure != nil {
		return s.failure
	}
	return s.api.failure(err)
}

func (s *socket) fail(err error) {
	s.failure = s.api.failure(err)
	s.streams.FailWritable(s.failure)
	s.closed.reject(s.failure)
}

func (s *socket) peerDone() {
	if !s.halfOpen {
		s.streams.CloseWritable()
	}
	s.halfOver(&s.readOver)
}

func (s *socket) halfOver(half *bool) {
	if *half = true; s.readOver && s.writeOver && !s.upgraded {
		s.conn.close()
		s.closed.resolve(goja.Undefined())
	}
}

// retire ends both streams of a socket whose connection has gone, or passed on.
func (s *socket) retire() {
	s.streams.FailWritable(s.api.NewTypeError("This socket has been closed."))
	s.closed.resolve(goja.Undefined())
}

// close sends what has been written first. It never rejects: closed tells of a failure.
func (s *socket) close(js.Call) goja.Value {
	return s.api.Promise(func(settle js.Settle) {
		s.closing = true
		s.streams.Flush(func() {
			if !s.upgraded { // or the connection is the successor's to close
				s.conn.close()
				s.retire()
			}
			settle(goja.Undefined)
		})
	})
}

func (s *socket) startTLS(call js.Call) goja.Value {
	a, h := s.api, &wire.Handshake{ServerName: s.conn.host}
	if name := a.Option(call.Argument(0), "expectedServerHostname"); name != nil {
		h.ServerName = name.String()
		a.Must(wire.CheckHost(h.ServerName))
	}
	switch a.Must(s.conn.usable()); {
	case s.transport == "on":
		panic(a.NewTypeError("Cannot startTls on a TLS socket."))
	case s.transport != "starttls":
		panic(a.NewTypeError("The `secureTransport` socket option must be set to 'starttls' for startTls to be used."))
	case s.upgraded:
		panic(a.NewTypeError("startTls can only be called once."))
	case s.closing:
		panic(a.NewTypeError("The connection was closed before startTls could be started."))
	}
	s.upgraded = true
	next := s.conn.successor()
	s.streams.Flush(func() {
		s.retire()
		s.conn.secure(next, h)
	})
	return a.newSocket(&socket{conn: next, address: s.address, transport: "on", halfOpen: s.halfOpen})
}
