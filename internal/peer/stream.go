package peer

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// lingerTime is how long a handler has to read what a dialler wrote before it closed.
const lingerTime = 10 * time.Second

// Handler serves a stream, which is closed when it returns. Its context ends
// when the stream does. A stream has no half-close.
type Handler func(ctx context.Context, conn net.Conn)

// stream is the user's end of a pipe whose far end is pumped to the other node.
// The pipe supplies deadlines. Only a Close over there reads as io.EOF.
type stream struct {
	net.Conn
	far   net.Conn
	fault atomic.Pointer[error]
}

func newStream() *stream {
	near, far := net.Pipe()
	return &stream{Conn: near, far: far}
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	return n, s.explain(err)
}

func (s *stream) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	return n, s.explain(err)
}

func (s *stream) explain(err error) error {
	if fault := s.fault.Load(); fault != nil && *fault != nil && err != nil {
		return *fault
	}
	return err
}

// finish ends the stream, cleanly if fault is nil. The first reason stands.
func (s *stream) finish(fault error) {
	s.fault.CompareAndSwap(nil, &fault)
	_ = s.far.Close() // a pipe's never fails
}

// receive passes what a node sends to the user, and then ends the stream.
func (s *stream) receive(body io.Reader, from string) {
	_, err := io.Copy(s.far, body)
	if err == nil || errors.Is(err, io.ErrClosedPipe) {
		s.finish(nil)
	} else {
		s.finish(lost(from, err))
	}
}

// Dial opens a stream to a service, without waiting a round trip: a refusal
// comes from Read or Write, as ErrUnreachable. The stream outlives ctx.
func (e *Endpoint) Dial(ctx context.Context, to Target, name string) (net.Conn, error) {
	conn, err := e.connect(ctx, to)
	if err != nil {
		return nil, err
	}
	s := newStream()
	go func() {
		ctx, cancel := context.WithCancel(e.life)
		defer cancel()
		response, err := send(ctx, conn, to, streamPath+name, outgoing{s.far}, -1)
		if err != nil {
			s.finish(err)
			return
		}
		defer response.Body.Close()
		if err := refusal(response, to.ID); err != nil {
			s.finish(err)
			return
		}
		s.receive(response.Body, to.ID)
		// A reset could overtake the last of what the user wrote before closing.
		defer time.AfterFunc(lingerTime, cancel).Stop()
		_, _ = io.Copy(io.Discard, response.Body)
	}()
	return s, nil
}

// outgoing is what the dialler writes. Closing it leaves the way back open.
type outgoing struct{ net.Conn }

func (o outgoing) Read(p []byte) (int, error) {
	n, err := o.Conn.Read(p)
	if errors.Is(err, io.ErrClosedPipe) {
		err = io.EOF
	}
	return n, err
}

func (o outgoing) Close() error { return o.SetReadDeadline(time.Unix(1, 0)) }

// Handle serves streams to name. Its stop breaks them, and waits for their handlers.
func (e *Endpoint) Handle(name string, handler Handler) (stop func()) {
	return e.register(streamPath+name, &service{serve: handler.serve})
}

func (h Handler) serve(service context.Context, w http.ResponseWriter, r *http.Request) {
	s, control := newStream(), http.NewResponseController(w)
	ctx, cancel := context.WithCancel(service)
	var tasks sync.WaitGroup
	tasks.Go(func() {
		defer s.Close()
		h(ctx, s)
	})
	tasks.Go(func() {
		defer cancel()
		s.receive(r.Body, r.RemoteAddr)
	})
	reset := make(chan struct{})
	spare := context.AfterFunc(service, func() {
		defer close(reset)
		s.finish(lost(r.RemoteAddr, net.ErrClosed))
		_ = control.SetWriteDeadline(time.Unix(1, 0)) // frees a write that waits for the dialler
	})
	_, err := io.Copy(flusher{w, control}, s.far)
	if err != nil && !errors.Is(err, io.ErrClosedPipe) {
		s.finish(lost(r.RemoteAddr, err))
	}
	if !spare() {
		<-reset
	}
	_ = r.Body.Close() // ends receive
	cancel()
	tasks.Wait()
	if service.Err() != nil {
		panic(http.ErrAbortHandler) // returning would tell the dialler that it has read everything
	}
}

type flusher struct {
	io.Writer
	control *http.ResponseController
}

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.Writer.Write(p)
	if err == nil {
		err = f.control.Flush()
	}
	return n, err
}
