package host

import (
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// listener is the body of a handle whose socket the script has accepted. Its
// calls are parked here, so that waiting for a message takes no goroutine.
type listener struct {
	*wspipe.End
	exchange *Exchange
	handle   uint32
	lapse    *time.Timer // set, under the exchange's lock, once the script has had its last message
	call     chan uint32 // holds the one that waits
	gone     chan struct{}
	closing  sync.Once
}

func (x *Exchange) awaitMessage(f wire.Frame) error {
	var ref wire.Body
	if err := wire.Decode(f.Payload, &ref); err != nil {
		return err
	}
	h := x.handles[ref.ID]
	if h == nil {
		return violation("socket %d is not available", ref.ID)
	}
	if end, ok := h.body.(*wspipe.End); ok {
		l := &listener{End: end, exchange: x, handle: ref.ID, call: make(chan uint32, 1), gone: make(chan struct{})}
		h.body = l
		end.Listen(l.receive)
	}
	l, ok := h.body.(*listener)
	if !ok || len(l.call) > 0 {
		return violation("socket %d cannot be listened to", ref.ID)
	}
	x.visits.resting = false
	x.calls.Add(1)
	l.call <- f.ID
	return nil
}

// receive answers a call with each piece of m.
func (l *listener) receive(m wspipe.Message) {
	x := l.exchange
	for _, piece := range wire.Pieces(0, m) {
		select {
		case id := <-l.call:
			x.mu.Lock()
			x.topUp()
			x.mu.Unlock()
			x.reply(id, func() (wire.Message, error) { return piece, nil })
			x.lastActive.Store(time.Now().UnixNano())
			x.calls.Add(-1)
		case <-l.gone:
			return
		}
	}
	if m.Kind.Last() {
		l.retire()
	}
}

// retire frees the handle once the script has answered a Close, or has had the time to.
func (l *listener) retire() {
	x := l.exchange
	x.mu.Lock()
	defer x.mu.Unlock()
	if !l.Open() {
		x.drop(l.handle)
		return
	}
	l.lapse = time.AfterFunc(wspipe.CloseTime, func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.drop(l.handle)
	})
}

// Send needs the exchange's lock.
func (l *listener) Send(m wspipe.Message, more bool) {
	if l.End.Send(m, more); m.Kind.Last() && l.lapse != nil {
		l.lapse.Stop()
		l.exchange.drop(l.handle)
	}
}

func (l *listener) Close() error {
	l.closing.Do(func() { close(l.gone) })
	return l.End.Close()
}
