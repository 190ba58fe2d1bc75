package host

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/outbound"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var errSocketClosed = errors.New("EPIPE: the socket is closed")

// Connector is the part of a World that a script's TCP sockets reach. The text
// of an error is thrown in the script.
type Connector interface {
	// Connect opens a socket, which lasts as long as ctx.
	Connect(ctx context.Context, host string, port int) (*outbound.Socket, error)

	// Resolve returns those of a host's addresses that Connect would try.
	Resolve(ctx context.Context, host string) ([]netip.Addr, error)
}

// tcpSockets are an exchange's, by the runner's numbers and under its lock.
type tcpSockets map[uint32]*tcpSocket

type tcpSocket struct {
	ctx    context.Context
	hangUp context.CancelFunc
	open   *outbound.Socket // nil while it connects, and during a handshake
}

func (x *Exchange) prepareTCP(f wire.Frame) (job, error) {
	switch f.Kind {
	case wire.CallConnect:
		return decoded(f, x.prepareConnect)
	case wire.CallSecure:
		return decoded(f, x.prepareSecure)
	case wire.CallReceive:
		return decoded(f, x.prepareReceive)
	case wire.CallSend:
		return decoded(f, x.prepareSend)
	case wire.CallHangUp:
		return decoded(f, x.prepareHangUp)
	}
	return decoded(f, x.prepareResolve)
}

func decoded[T any, M interface {
	*T
	wire.Message
}](f wire.Frame, prepare func(M) (job, error)) (job, error) {
	m := M(new(T))
	if err := wire.Decode(f.Payload, m); err != nil {
		return nil, err
	}
	return prepare(m)
}

func (x *Exchange) prepareConnect(m *wire.Dial) (job, error) {
	if m.Check() != nil || x.tcp[m.Socket] != nil {
		return nil, violation("invalid socket %d", m.Socket)
	}
	if len(x.tcp) >= limits.Sockets {
		return nil, fmt.Errorf("EMFILE: a request or an object may have %d sockets open at once", limits.Sockets)
	}
	if err := x.fetches.spend(x.ctx); err != nil {
		return nil, err
	}
	if x.tcp == nil {
		x.tcp = tcpSockets{}
	}
	s := &tcpSocket{}
	s.ctx, s.hangUp = context.WithCancel(x.ctx)
	x.tcp[m.Socket] = s
	return func() (wire.Message, error) {
		open, err := x.world.Connect(s.ctx, m.Host, m.Port)
		x.mu.Lock()
		defer x.mu.Unlock()
		s.open = open
		return nil, err
	}, nil
}

func (x *Exchange) openSocket(id uint32) (*outbound.Socket, error) {
	if s := x.tcp[id]; s != nil && s.open != nil {
		return s.open, nil
	}
	return nil, errSocketClosed
}

func (x *Exchange) prepareSecure(m *wire.Handshake) (job, error) {
	plain, err := x.openSocket(m.Socket)
	if err != nil {
		return nil, err
	}
	s := x.tcp[m.Socket]
	s.open = nil
	return func() (wire.Message, error) {
		secure, session, err := plain.Secure(s.ctx, m)
		x.mu.Lock()
		defer x.mu.Unlock()
		s.open = secure
		return session, err
	}, nil
}

func (x *Exchange) prepareReceive(m *wire.Ticket) (job, error) {
	open, err := x.openSocket(m.ID)
	return func() (wire.Message, error) { return open.Receive() }, err
}

func (x *Exchange) prepareSend(m *wire.Segment) (job, error) {
	open, err := x.openSocket(m.Socket)
	return func() (wire.Message, error) { return nil, open.Send(m.Data, m.Last) }, err
}

// prepareHangUp frees a socket's number, whether or not it ever connected.
func (x *Exchange) prepareHangUp(m *wire.Ticket) (job, error) {
	if s := x.tcp[m.ID]; s != nil {
		delete(x.tcp, m.ID)
		s.hangUp()
	}
	return func() (wire.Message, error) { return nil, nil }, nil
}

func (x *Exchange) prepareResolve(m *wire.Text) (job, error) {
	if err := wire.CheckHost(m.Text); err != nil {
		return nil, err
	}
	return func() (wire.Message, error) {
		found, err := x.world.Resolve(x.ctx, m.Text)
		var addresses []string
		for _, addr := range found {
			addresses = append(addresses, addr.String())
		}
		return &wire.Text{Text: strings.Join(addresses, " ")}, err
	}, x.fetches.spend(x.ctx)
}
