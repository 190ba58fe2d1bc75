package remote

import (
	"bytes"
	"io"
	"sync"

	"github.com/ledgestore/ledge/internal/web"
)

// windowBytes is how far a body may run ahead of its reader, give or take a chunk.
const windowBytes = 512 << 10

// brokenError ends a body early, in the words of the side that sent it.
type brokenError string

func (e brokenError) Error() string { return string(e) }
func (brokenError) Unwrap() error   { return io.ErrUnexpectedEOF }

const errCut = brokenError("the body was cut short: the request that sent it is over, or its node was lost")

func (l *link) readBody(f *frame) (body io.ReadCloser, length int64) {
	length = int64(f.Uint())
	switch f.AtMost(streamedBody) {
	case inlineBody:
		body = web.NewBuffer(f.Bytes())
	case streamedBody:
		b := &borrowedBody{link: l, id: f.Uint(), owed: windowBytes}
		b.arrived.L = &b.mu
		l.add(b.id, b)
		body = b
	}
	return body, length
}

// borrowedBody is a body on the other side. It may be closed at any time and under any lock.
type borrowedBody struct {
	link *link
	id   uint64

	mu      sync.Mutex
	arrived sync.Cond
	unread  bytes.Buffer
	err     error // what follows unread
	owed    int   // credit that the other side has yet to be given
}

func (b *borrowedBody) Read(p []byte) (int, error) {
	b.giveCredit()
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.unread.Len() == 0 {
		if b.err != nil {
			return 0, b.err
		}
		b.arrived.Wait()
	}
	n, _ := b.unread.Read(p) // it is not empty
	b.owed += n
	return n, nil
}

func (b *borrowedBody) giveCredit() {
	b.mu.Lock()
	credit := b.owed
	due := credit >= windowBytes/4 && b.err == nil
	if due {
		b.owed = 0
	}
	b.mu.Unlock()
	if due {
		w := newFrame(kindCredit, b.id)
		w.Int(int64(credit))
		b.link.send(w)
	}
}

func (b *borrowedBody) take(f *frame) {
	if f.kind == kindChunk {
		b.receive(f.Bytes(), nil)
		return
	}
	err := io.EOF
	if broken, why := f.Bool(), f.Text(); broken || f.Err() != nil {
		err = brokenError(why)
	}
	b.receive(nil, err)
	b.link.drop(b.id)
}

func (b *borrowedBody) receive(data []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.unread.Write(data)
		b.err = err
		b.arrived.Broadcast()
	}
}

func (b *borrowedBody) cut() { b.receive(nil, errCut) }

// Interrupt fails a read that is waiting.
func (b *borrowedBody) Interrupt() { _ = b.Close() } // it cannot fail

func (b *borrowedBody) Close() error {
	b.receive(nil, io.ErrClosedPipe)
	b.link.release(b.id)
	return nil
}
