package remote

import (
	"io"
	"sync/atomic"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/wire"
)

const chunkBytes = 64 << 10

// How a body travels.
const (
	noBody = iota
	inlineBody
	streamedBody
)

// writeBody sends a short body that is at hand, and lends any other, whose number it returns.
func (l *link) writeBody(w *wire.Writer, body io.ReadCloser, length int64) (id uint64) {
	w.Uint(uint64(length))
	switch data, short := host.AtHand(body); {
	case body == nil:
		w.Uint(noBody)
	case short:
		w.Uint(inlineBody)
		w.Bytes(data)
	default:
		id = l.newID()
		l.add(id, &lentBody{link: l, id: id, body: host.Guard(body), credited: make(chan struct{}, 1), over: make(chan struct{})})
		w.Uint(streamedBody)
		w.Uint(id)
	}
	return id
}

// lentBody is not read until the other side asks, and then only as far as it has given credit.
type lentBody struct {
	link     *link
	id       uint64
	body     io.ReadCloser
	started  bool
	credit   atomic.Int64 // in bytes
	credited chan struct{}
	over     chan struct{}
}

func (b *lentBody) take(f *frame) {
	if f.kind != kindCredit {
		b.finish()
		return
	}
	b.credit.Add(f.Int())
	select {
	case b.credited <- struct{}{}:
	default:
	}
	if !b.started {
		b.started = true
		go b.pump()
	}
}

func (b *lentBody) pump() {
	defer b.finish()
	buf := make([]byte, chunkBytes)
	for b.awaitCredit() {
		n, err := b.body.Read(buf)
		if b.credit.Add(int64(-n)); n > 0 {
			w := newFrame(kindChunk, b.id)
			w.Bytes(buf[:n])
			b.link.send(w)
		}
		if err != nil {
			w := newFrame(kindEnd, b.id)
			w.Bool(err != io.EOF) // a wrapped EOF is a failure, not an end
			w.Text(err.Error())
			b.link.send(w)
			return
		}
	}
}

func (b *lentBody) awaitCredit() bool {
	for b.credit.Load() <= 0 {
		select {
		case <-b.credited:
		case <-b.over:
			return false
		}
	}
	return true
}

func (b *lentBody) finish() {
	if b.link.drop(b.id) {
		b.cut()
	}
}

func (b *lentBody) cut() {
	close(b.over)
	go b.body.Close() //nolint:errcheck // it was only read from, and closing may wait for its script
}
