package host

import (
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// generousWorld answers everything with a body, and counts those left open.
type generousWorld struct {
	emptyWorld
	tails tail.Hub
	open  atomic.Int32
}

type countedBody struct {
	io.Reader
	open *atomic.Int32
}

func (b *countedBody) Close() error { b.open.Add(-1); return nil }

func (w *generousWorld) body(given io.Reader) io.ReadCloser {
	if given != nil {
		_, _ = io.Copy(io.Discard, given)
	}
	w.open.Add(1)
	return &countedBody{strings.NewReader("data"), &w.open}
}

func (w *generousWorld) Record(call *invoke.Call) *tail.Recorder { return w.tails.Record(call, "v") }
func (w *generousWorld) Binding(string, *invoke.Call) Binding    { return w }
func (w *generousWorld) Coder() coding.Coder                     { return coding.Coder{} }

func (w *generousWorld) Onward(*invoke.Call, bool) Fetcher              { return w.origin }
func (w *generousWorld) Fetcher(*wire.Subrequest, *invoke.Call) Fetcher { return nil }

func (w *generousWorld) Serve(_ context.Context, op Operation) (Outcome, error) {
	return Outcome{Body: w.body(op.Body), Length: 4}, nil
}

func (w *generousWorld) origin(_ context.Context, r *web.Request) (*web.Response, error) {
	return &web.Response{Status: 200, Body: w.body(r.Body), Length: 4}, nil
}

// babble returns frames that a runner might send, with no regard for order.
func babble(random *rand.Rand) []byte {
	body := func() wire.Body {
		return wire.Body{Place: wire.Place(random.IntN(4)), ID: 1 + random.Uint32N(2), Length: random.Int64N(4) - 1, Data: []byte("{}")}
	}
	var batch wire.Batch
	for range 1 + random.IntN(12) {
		frames := []struct {
			kind wire.Kind
			m    wire.Message
		}{
			{wire.Respond, &wire.Response{Status: 200, Body: body()}},
			{wire.Push, &wire.Chunk{Data: []byte("x"), Last: random.IntN(2) == 0}},
			{wire.Log, &wire.Line{Level: slog.Level(random.IntN(40) - 20), Arguments: []byte("[1]")[random.IntN(2):]}},
			{wire.Extend, nil},
			{wire.Done, nil},
			{wire.Reject, &wire.Failure{PassThrough: true}},
			{wire.Fail, &wire.Failure{PassThrough: true}},
			{wire.CallRead, new(body())},
			{wire.CallCancel, new(body())},
			{wire.CallAbortFetch, &wire.Ticket{}},
			{wire.CallFetch, &wire.Subrequest{Request: wire.Request{Method: "PUT", URL: "http://a.test/", Body: body()}}},
			{wire.CallBinding, &wire.Operation{Args: wire.Body{Place: wire.Inline}, Body: body()}},
		}
		f := frames[random.IntN(len(frames))]
		_ = batch.Add(f.kind, 1+random.Uint64N(2), 1+random.Uint32N(2), f.m) // it fits
	}
	stream := batch.Bytes()
	for range random.IntN(3) {
		stream[random.IntN(len(stream))] = byte(random.Uint32())
	}
	return stream
}

// FuzzGarbledRunner holds that whatever a runner says, its requests return, each
// body that it opened is closed once, and the callers' own are left to them.
func FuzzGarbledRunner(f *testing.F) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 1000 {
		f.Add(babble(random))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		conn, theirs, err := wire.Connect()
		if err != nil {
			t.Fatal(err)
		}
		r, world := newRunner(conn, slog.New(slog.DiscardHandler), nil), new(generousWorld)
		if _, err := world.tails.Listen(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
		var callers sync.WaitGroup
		for _, bucket := range []*invoke.BucketEvent{nil, {}} {
			upload := world.body(nil)
			request := &web.Request{Method: "PUT", Scheme: "http", Host: "a.test", Path: "/", Body: upload, Length: 4}
			x := r.Admit(t.Context(), invoke.Call{Request: request, Bucket: bucket, Origin: world.origin}, world)
			callers.Go(func() {
				if response, err := x.Run(t.Context()); err == nil && response.Body != nil && response.Body != upload {
					_, _ = io.Copy(io.Discard, response.Body)
					_ = response.Close()
				}
				_ = upload.Close()
			})
		}
		go r.receive(func() string { return "garbled" })

		requests := wire.NewReader(theirs[0])
		for range 2 {
			if _, err := requests.Receive(); err != nil {
				t.Fatal(err)
			}
		}
		for piece := range slices.Chunk(stream, 32) {
			_, _ = theirs[1].Write(piece) // it fails once the server has heard enough
			runtime.Gosched()
		}
		_, _ = theirs[0].Close(), theirs[1].Close()
		r.Wait()
		callers.Wait()
		for deadline := time.Now().Add(10 * time.Second); world.open.Load() != 0; time.Sleep(100 * time.Microsecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d bodies are open", world.open.Load())
			}
		}
	})
}
