package host

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/scratch"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// household is an object in a runner whose frames the test makes up.
type household struct {
	*testing.T
	*Exchange
	Database
}

func newHousehold(t *testing.T) *household {
	conn, theirs, err := wire.Connect()
	if err != nil {
		t.Fatal(err)
	}
	go func(from *os.File) { _, _ = io.Copy(io.Discard, from) }(theirs[0])
	r, h := newRunner(conn, slog.New(slog.DiscardHandler), nil), &household{T: t}
	h.Exchange = r.House("test", Residence{Database: h, Scratch: scratch.New(t.TempDir(), 0).File(), Rosters: new(Rosters)}, emptyWorld{})
	h.Wake(&wire.Waking{})
	go r.receive(func() string { return "over" })
	t.Cleanup(func() {
		_, _ = theirs[1].Close(), theirs[0].Close()
		r.Wait()
	})
	return h
}

var errDisk = errors.New("the disk failed")

func (h *household) Commit(context.Context, *wire.Commit) error { return errDisk }

func (h *household) say(kind wire.Kind, id uint32, m wire.Message) {
	h.Helper()
	if err := h.runner.dispatch(frameOf(kind, h.id, id, m)); err != nil {
		h.Fatal(err)
	}
}

func frameOf(kind wire.Kind, request uint64, id uint32, m wire.Message) wire.Frame {
	var batch wire.Batch
	_ = batch.Add(kind, request, id, m)                              // it fits
	f, _ := wire.NewReader(bytes.NewReader(batch.Bytes())).Receive() // and is whole
	return f
}

func (h *household) visit(ctx context.Context) (id uint32, wait func() error) {
	h.Helper()
	wait, err := h.Visit(ctx, &AlarmEvent{})
	if err != nil {
		h.Fatal(err)
	}
	return h.visits.lastID, wait
}

func (h *household) lives(want bool) {
	h.Helper()
	if got := h.ctx.Err() == nil; got != want {
		h.Fatalf("alive: %t, want %t", got, want)
	}
}

func TestFullObjectIsOverloadedUntilAVisitorLeaves(t *testing.T) {
	h := newHousehold(t)
	ctx, leave := context.WithCancel(t.Context())
	id, wait := h.visit(ctx)
	for range limits.Visits - 1 {
		h.visit(t.Context())
	}
	_, err := h.Visit(t.Context(), &AlarmEvent{})
	if fault, ok := errors.AsType[*wire.Fault](err); !ok || !fault.Overloaded {
		t.Fatalf("got %v, want an overload", err)
	}
	leave()
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	h.visit(t.Context())
	h.say(wire.Answer, id, nil) // late, but within the protocol
}

func TestObjectIsEvictedOnlyWithNothingToDo(t *testing.T) {
	h := newHousehold(t)
	first, _ := h.visit(t.Context())
	h.say(wire.Answer, first, nil)
	second, _ := h.visit(t.Context())
	h.say(wire.Rest, first, nil) // it crossed with the second
	h.expire(time.Now().Add(2 * limits.ObjectLinger))
	h.lives(true)

	h.say(wire.Answer, second, nil) // but it has timers
	h.runner.Vacate(0)
	h.expire(time.Now().Add(2 * limits.ObjectIdle))
	h.lives(true)

	h.say(wire.Rest, second, nil)
	h.expire(time.Now().Add(2 * limits.ObjectIdle))
	h.lives(false)
	if _, err := h.Visit(t.Context(), &AlarmEvent{}); !errors.Is(err, ErrGone) {
		t.Errorf("got %v, want ErrGone", err)
	}
}

func TestFailedCommitEndsTheObject(t *testing.T) {
	h := newHousehold(t)
	id, wait := h.visit(t.Context())
	h.say(wire.CallCommit, 1, &wire.Commit{})
	<-h.Settled()
	h.say(wire.Answer, id, nil)
	if err := wait(); !errors.Is(err, errDisk) {
		t.Errorf("got %v, want the commit's error", err)
	}
}

func TestObjectCannotHoardBodies(t *testing.T) {
	h, world := newHousehold(t), new(generousWorld)
	kept := h.lendPerishable(&handle{body: world.body(nil)})
	h.handles[kept.ID].touched = true
	for range 5 * limits.UnreadBodies {
		h.lendPerishable(&handle{body: world.body(nil)})
	}
	if n := len(h.handles); n <= limits.UnreadBodies || n > 2*limits.UnreadBodies+1 {
		t.Errorf("it holds %d bodies", n)
	}
	h.expire(time.Now().Add(limits.UnreadBody + time.Second))
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, err := h.find(kept.ID + 1); len(h.handles) != 1 || !errors.Is(err, errBodyGone) {
		t.Errorf("it holds %d bodies, and the use of another gives %v", len(h.handles), err)
	}
}

func TestMalformedCallsOfAnObjectBreakTheProtocol(t *testing.T) {
	h := newHousehold(t)
	for _, f := range []wire.Frame{
		frameOf(wire.Answer, h.id, 2, nil),
		frameOf(wire.Respond, h.id, 0, &wire.Response{Status: 200}),
		frameOf(wire.CallReadPages, h.id, 1, &wire.PageRun{Count: wire.FramePages + 1}),
		frameOf(wire.CallStagePages, h.id, 1, &wire.Pages{{Data: []byte("short")}}),
		frameOf(wire.CallCommit, h.id, 1, &wire.Commit{Pages: make(wire.Pages, wire.FramePages+1)}),
	} {
		if err := h.runner.dispatch(f); !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("kind %d: got %v", f.Kind, err)
		}
	}
}
