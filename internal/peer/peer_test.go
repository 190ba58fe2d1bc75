package peer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// node is an Endpoint whose incoming connections can be frozen.
type node struct {
	*Endpoint
	Target
	net.Listener
	frozen atomic.Bool
}

func start(t *testing.T, id string, key byte) *node {
	t.Helper()
	n := &node{Listener: ok(net.Listen("tcp", "127.0.0.1:0"))}
	n.Target = Target{id, n.Addr().String()}
	n.Endpoint = ok(Listen(Config{ID: id, Key: bytes.Repeat([]byte{key}, KeyBytes), Listener: freezer{n.Listener, &n.frozen}, Log: slog.New(slog.DiscardHandler)}))
	n.Answer("echo", func(_ context.Context, request []byte) ([]byte, error) { return request, nil })
	t.Cleanup(func() { n.Endpoint.Close() })
	return n
}

type freezer struct {
	net.Listener
	frozen *atomic.Bool
}

func (f freezer) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	return muted{conn, f.frozen}, err
}

type muted struct {
	net.Conn
	frozen *atomic.Bool
}

func (m muted) Write(p []byte) (int, error) {
	if m.frozen.Load() {
		return len(p), nil
	}
	return m.Conn.Write(p)
}

func (m muted) Close() error {
	if m.frozen.Load() {
		return m.SetDeadline(time.Now()) // the other end must not hear even this
	}
	return m.Conn.Close()
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(size int) []byte {
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestCallsOfEverySizeShareAConnection(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	var calls sync.WaitGroup
	for _, size := range []int{0, 1, frameBytes + 1, streamWindowBytes + 1} {
		for _, to := range []Target{a.Target, b.Target} {
			calls.Go(func() {
				request := noise(size)
				if reply, err := a.Call(t.Context(), to, "echo", request); err != nil || !bytes.Equal(reply, request) {
					t.Errorf("%d bytes to %s: %d back, %v", size, to.ID, len(reply), err)
				}
			})
		}
	}
	calls.Wait()
	if _, err := a.Call(t.Context(), b.Target, "echo", make([]byte, MaxMessageBytes+1)); err == nil {
		t.Error("an oversized call was sent")
	}
}

func TestALentReplyArrivesBeforeItIsReleased(t *testing.T) {
	t.Parallel()
	a, want, released := start(t, "a", 1), noise(frameBytes+1), make(chan struct{}, 1)
	for _, to := range []*node{a, start(t, "b", 1)} {
		to.Lend("lend", func(context.Context, []byte) ([]byte, func(), error) {
			reply := bytes.Clone(want)
			return reply, func() { clear(reply); released <- struct{}{} }, nil
		})
		room := make([]byte, len(want))
		if reply := ok(a.CallInto(t.Context(), to.Target, "lend", nil, room)); !bytes.Equal(reply, want) || &reply[0] != &room[0] {
			t.Errorf("the reply of %s is wrong, or is not in the room given for it", to.ID)
		}
		<-released
	}
}

func TestWhatReachedNoServiceSaysSo(t *testing.T) {
	t.Parallel()
	a, b, stranger, gone := start(t, "a", 1), start(t, "b", 1), start(t, "c", 2), start(t, "d", 1)
	gone.Endpoint.Close()
	for name, c := range map[string]struct {
		from    *node
		to      Target
		service string
	}{
		"a server with another key": {a, stranger.Target, "echo"},
		"a client with another key": {stranger, b.Target, "echo"},
		"a stopped node":            {a, gone.Target, "echo"},
		"a reused address":          {a, Target{"e", b.Address}, "echo"},
		"an unknown service":        {a, b.Target, "none"},
	} {
		if _, err := c.from.Call(t.Context(), c.to, c.service, noise(1<<20)); !errors.Is(err, ErrUnreachable) {
			t.Errorf("call to %s: %v", name, err)
		}
		conn, err := c.from.Dial(t.Context(), c.to, c.service)
		if err == nil {
			_, err = conn.Read(make([]byte, 1))
			conn.Close()
		}
		if !errors.Is(err, ErrUnreachable) {
			t.Errorf("stream to %s: %v", name, err)
		}
	}
}

func TestACallCarriesErrorsAndCancellation(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	b.Answer("fail", func(context.Context, []byte) ([]byte, error) { return nil, ErrUnreachable })
	var remote *RemoteError
	if _, err := a.Call(t.Context(), b.Target, "fail", nil); !errors.As(err, &remote) || errors.Is(err, ErrUnreachable) || remote.Reason != ErrUnreachable.Error() {
		t.Errorf("a service that ran and failed: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	b.Answer("wait", func(ctx context.Context, _ []byte) ([]byte, error) {
		cancel()
		<-ctx.Done()
		close(ended)
		return nil, nil
	})
	if _, err := a.Call(ctx, b.Target, "wait", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call: %v", err)
	}
	<-ended
}

func TestCloseDeliversWhatWasWritten(t *testing.T) {
	t.Parallel()
	a, b, data := start(t, "a", 1), start(t, "b", 1), noise(streamWindowBytes+5)
	b.Handle("down", func(_ context.Context, conn net.Conn) { ok(conn.Write(data)) })
	if got, err := io.ReadAll(ok(a.Dial(t.Context(), b.Target, "down"))); err != nil || !bytes.Equal(got, data) {
		t.Errorf("the dialler read %d bytes, %v", len(got), err)
	}
	done := make(chan struct{})
	b.Handle("up", func(ctx context.Context, conn net.Conn) {
		defer close(done)
		ok(conn.Write([]byte("never read")))
		if got, err := io.ReadAll(conn); err != nil || !bytes.Equal(got, data) {
			t.Errorf("the handler read %d bytes, %v", len(got), err)
		}
		<-ctx.Done()
	})
	conn := ok(a.Dial(t.Context(), b.Target, "up"))
	ok(conn.Write(data))
	conn.Close()
	<-done
}

func TestAStalledStreamHoldsUpNothingAndEndsInAnError(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	flood := func(_ context.Context, conn net.Conn) { _, _ = io.Copy(conn, rand.NewChaCha8([32]byte{})) }
	stop := b.Handle("flood", flood)
	conn := ok(a.Dial(t.Context(), b.Target, "flood"))
	defer conn.Close()
	ok(conn.Read(make([]byte, 1)))
	conn.SetWriteDeadline(time.Now().Add(200 * time.Millisecond)) //nolint:errcheck // a pipe's cannot fail
	if _, err := conn.Write(make([]byte, 2*streamWindowBytes)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a write that nobody reads: %v", err)
	}
	ok(a.Call(t.Context(), b.Target, "echo", noise(1<<20)))
	stop()
	if _, err := io.Copy(io.Discard, conn); !errors.Is(err, ErrLost) {
		t.Errorf("a stream whose service stopped: %v", err)
	}
}

func TestWritingToAClosedStreamFails(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	b.Handle("deaf", func(context.Context, net.Conn) {})
	if _, err := io.Copy(ok(a.Dial(t.Context(), b.Target, "deaf")), rand.NewChaCha8([32]byte{})); err == nil {
		t.Error("the write ended well")
	}
}

func TestASilentNodeIsGivenUpAndTriedAgain(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	b.Handle("idle", func(ctx context.Context, conn net.Conn) {
		ok(conn.Write([]byte{1}))
		<-ctx.Done()
	})
	conn := ok(a.Dial(t.Context(), b.Target, "idle"))
	ok(conn.Read(make([]byte, 1)))
	b.frozen.Store(true)
	stranger := make(chan error)
	go func() {
		_, err := start(t, "c", 1).Call(t.Context(), b.Target, "echo", nil)
		stranger <- err
	}()
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, ErrLost) {
		t.Errorf("a stream from a silent node: %v", err)
	}
	if err := <-stranger; !errors.Is(err, ErrUnreachable) || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a first call to a silent node: %v", err)
	}
	b.frozen.Store(false)
	ok(a.Call(t.Context(), b.Target, "echo", nil))
}

func TestAUsedUpConnectionIsReplacedAndKeepsItsStreams(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	b.Handle("echo", func(_ context.Context, conn net.Conn) { _, _ = io.Copy(conn, conn) })
	stream := ok(a.Dial(t.Context(), b.Target, "echo"))
	old := a.links[b.Address]
	old.left.Store(0)
	ok(a.Call(t.Context(), b.Target, "echo", nil))
	if a.links[b.Address] == old {
		t.Fatal("the connection was used again")
	}
	ok(stream.Write([]byte("x")))
	ok(io.ReadFull(stream, make([]byte, 1)))
	stream.Close()
	for old.conn.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}
