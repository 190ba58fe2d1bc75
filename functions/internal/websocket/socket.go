package websocket

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// use is what a script has done with a socket.
type use uint8

const (
	unused     use = iota
	connecting     // it came from the constructor
	accepted
	hibernating
	released // in a Response
)

// The values of readyState.
const (
	stateConnecting = iota
	stateOpen
	stateClosing
	stateClosed
)

// Socket is one end of a WebSocket.
type Socket struct {
	*events.Emitter

	api  *API
	task *loop.Task
	id   int64   // a handle, or an ID in the roster
	peer *Socket // the other end of a pair, until either is passed on
	use  use

	url      string // empty unless it came from the constructor
	protocol string
	ticket   wire.Ticket // of its handshake

	asBlob, halfOpen bool
	sentClose        bool
	gotClose         bool
	broken           bool

	tags       []string
	attachment []byte
	handlers   int // of its object that have not settled
}

func (a *API) socketClass() *events.Class[Socket] {
	c := events.NewClass(a.events, "WebSocket", a.connect, "open", "message", "close", "error")
	for state, name := range []string{"CONNECTING", "OPEN", "CLOSING", "CLOSED"} {
		c.Constant(name, state)
		c.Constant("READY_STATE_"+name, state)
	}
	c.Property("readyState", func(s *Socket) any { return s.readyState() }, nil)
	c.Property("protocol", func(s *Socket) any { return s.protocol }, nil)
	c.Property("extensions", func(*Socket) any { return "" }, nil)
	c.Property("bufferedAmount", func(*Socket) any { return 0 }, nil) // what waits is in the server
	c.Property("url", func(s *Socket) any {
		if s.url == "" {
			return nil
		}
		return s.url
	}, nil)
	c.Property("binaryType", (*Socket).binaryType, func(s *Socket, value goja.Value) {
		if name := value.String(); name == "blob" || name == "arraybuffer" {
			s.asBlob = name == "blob"
		}
	})
	c.Action("accept", (*Socket).accept)
	c.Action("send", (*Socket).send)
	c.Action("close", (*Socket).close)
	c.Action("serializeAttachment", (*Socket).attach)
	c.Method("deserializeAttachment", func(s *Socket, _ js.Call) goja.Value {
		if len(s.attachment) == 0 {
			return goja.Null()
		}
		return clone.Decode(a.realm, s.attachment)
	})
	return c
}

func (s *Socket) readyState() int {
	switch {
	case s.broken, s.sentClose && s.gotClose:
		return stateClosed
	case s.sentClose, s.gotClose:
		return stateClosing
	case s.use == connecting:
		return stateConnecting
	}
	return stateOpen
}

func (s *Socket) binaryType() any {
	if s.asBlob {
		return "blob"
	}
	return "arraybuffer"
}

// requireOwner throws unless the code that is running works for the socket's request.
func (s *Socket) requireOwner() {
	if r := s.api.realm; s.api.task() != s.task {
		panic(r.NewError("Error", "Cannot perform I/O on behalf of a different request: "+
			"a WebSocket belongs to the request or Durable Object that made it."))
	}
}

// requireUnused throws if it is too late for what the script is doing.
func (s *Socket) requireUnused(doing string) {
	var reason string
	switch {
	case s.url != "":
		reason = "it came from new WebSocket()"
	case s.use == accepted:
		reason = "accept() has been called"
	case s.use == hibernating:
		reason = "acceptWebSocket() has been called"
	case s.use == released:
		reason = "it has been used in a Response"
	default:
		s.requireOwner()
		return
	}
	panic(s.api.realm.NewTypeError("Can't %s: %s.", doing, reason))
}

// Export gives the socket to the server, as the body of a 101.
func (s *Socket) Export() wire.Body {
	s.requireUnused("return this WebSocket in a Response")
	s.become(released)
	return s.ref()
}

func (s *Socket) ref() wire.Body { return wire.Body{Place: wire.InServer, ID: uint32(s.id)} }

func (s *Socket) attach(call js.Call) {
	r := s.api.realm
	r.Need(call, 1)
	attachment := clone.Encode(r, call.Argument(0), wspipe.MessageBytes)
	if len(attachment) > limits.AttachmentBytes {
		panic(r.NewError("Error", "a WebSocket's attachment may have at most %d bytes, and this has %d", limits.AttachmentBytes, len(attachment)))
	}
	if s.use == hibernating {
		s.requireOwner()
		s.task.Send(wire.SocketAttach, 0, &wire.SocketRecord{ID: s.id, Attachment: attachment})
	}
	s.attachment = attachment
}
