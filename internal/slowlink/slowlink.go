// Package slowlink puts distance between programs on one machine, for the
// benchmark and for tests. It delays bytes and does not limit their rate.
package slowlink

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	chunkBytes     = 64 << 10
	chunksInFlight = 1024 // in each direction of a connection
)

// Link is any number of proxies with one delay.
type Link struct {
	roundTrip atomic.Int64
	cut       atomic.Bool

	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup
}

// New returns a link with no delay yet.
func New() *Link {
	l := new(Link)
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// SetRoundTrip delays what is sent from now on by half of d in each direction.
func (l *Link) SetRoundTrip(d time.Duration) { l.roundTrip.Store(int64(d)) }

// SetCut makes the link hold back all bytes, and tell neither side, or lets them go again.
func (l *Link) SetCut(cut bool) { l.cut.Store(cut) }

// To returns an address on loopback that leads over the link to target.
func (l *Link) To(target string) (string, error) {
	listener, err := new(net.ListenConfig).Listen(l.life, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(l.life, func() { _ = listener.Close() })
	l.workers.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			l.workers.Go(func() { l.join(conn, target) })
		}
	})
	return listener.Addr().String(), nil
}

// Close breaks every connection.
func (l *Link) Close() {
	l.end()
	l.workers.Wait()
}

func (l *Link) join(client net.Conn, target string) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(l.life, "tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, hangUp := context.WithCancel(l.life)
	defer hangUp()
	for _, way := range [][2]net.Conn{{client, server}, {server, client}} {
		flight := make(chan chunk, chunksInFlight)
		l.workers.Go(func() { l.take(ctx, way[0], flight) })
		l.workers.Go(func() {
			defer hangUp()
			l.deliver(ctx, flight, way[1])
		})
	}
	<-ctx.Done()
}

type chunk struct {
	data []byte
	due  time.Time
}

func (l *Link) take(ctx context.Context, from net.Conn, flight chan<- chunk) {
	defer close(flight)
	buffer := make([]byte, chunkBytes)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		select {
		case flight <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(l.roundTrip.Load() / 2))}:
		case <-ctx.Done():
			return
		}
	}
}

func (l *Link) deliver(ctx context.Context, flight <-chan chunk, to net.Conn) {
	for c := range flight {
		time.Sleep(time.Until(c.due))
		for l.cut.Load() && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if _, err := to.Write(c.data); err != nil {
			return
		}
	}
}
