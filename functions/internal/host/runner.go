// Package host is the server's side of a runner. It owns the process and does
// all of the script's I/O. Nothing that a runner sends is trusted: a frame that
// breaks the protocol kills it, and what it can make the server hold is bounded.
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	// A runner enforces the limit on CPU time itself. These are backstops for
	// one that has stopped working, and allow for a very busy machine.
	startTimeout   = 20 * time.Second
	maxMissedPings = 15

	maxTurnCPU   = 24 * time.Hour // only a broken runner claims more, which could overflow a sum
	maxFootprint = 1 << 40        // likewise
)

// Program is a version of a script, as a runner needs it.
type Program struct {
	Script          string
	Code, SourceMap string
	CPU             time.Duration
	Env             []wire.Member
	Classes         []wire.Member // the exports that have Durable Objects
	BuiltIn         bool          // the program is the server's own

	CompatibilityDate  string
	CompatibilityFlags []string
}

// Runner is one child process, holding at most one script's isolate.
type Runner struct {
	process *process
	conn    *wire.Conn
	console console
	grew    chan<- struct{}
	jobs    chan func()   // to a goroutine that is waiting for one
	ready   chan struct{} // closed once the program has started
	gone    chan struct{} // closed once the process is reaped and err is set

	mu          sync.Mutex
	world       World // of the latest request, and charged for CPU time
	exchanges   map[uint64]*Exchange
	upgrades    map[uint64]bool // those that live on as WebSockets
	lastRequest uint64
	lastUsed    time.Time
	footprint   int64
	missedPings int
	started     bool
	houses      bool // its exchanges are objects
	busy        bool
	retired     bool
	err         *ScriptError
}

// Status is what the pool needs to know to choose among runners.
type Status struct {
	InFlight  int
	Load      int // those that are more than a WebSocket
	LastUsed  time.Time
	Footprint int64 // in bytes; a runner that has stayed small may say zero
	Unused    bool  // it has had no request
	Houses    bool  // its exchanges are Durable Objects
	Busy      bool  // a long computation would delay a new request
	Retired   bool  // it takes no new requests
}

// Spawn starts a runner that holds no script yet. Whenever its footprint grows it
// sends to grew, if that can be done without waiting.
func Spawn(log *slog.Logger, grew chan<- struct{}) (*Runner, error) {
	process, conn, err := startProcess()
	if err != nil {
		return nil, fmt.Errorf("start a script runner: %w", err)
	}
	r := newRunner(conn, log, grew)
	r.process = process
	go r.receive(process.reap)
	return r, nil
}

func newRunner(conn *wire.Conn, log *slog.Logger, grew chan<- struct{}) *Runner {
	return &Runner{
		conn:      conn,
		console:   console{log: log},
		grew:      grew,
		jobs:      make(chan func()),
		ready:     make(chan struct{}),
		gone:      make(chan struct{}),
		exchanges: map[uint64]*Exchange{},
		upgrades:  map[uint64]bool{},
	}
}

// Load runs a program's top level. A runner that fails to is dead.
func (r *Runner) Load(p Program) error {
	r.console.name(p.Script)
	timer := time.AfterFunc(startTimeout, func() { r.Stop("took too long to start") })
	defer timer.Stop()

	// A failed send means that the runner is going, and gone says why.
	for kind, text := range map[wire.Kind]string{wire.Code: p.Code, wire.SourceMap: p.SourceMap} {
		for piece := range slices.Chunk([]byte(text), wire.ChunkBytes) {
			_ = r.conn.Send(kind, 0, 0, &wire.Chunk{Data: piece})
		}
	}
	settings := &wire.Settings{
		CPU: p.CPU, Env: p.Env, Classes: p.Classes, BuiltIn: p.BuiltIn,
		CompatibilityDate: p.CompatibilityDate, CompatibilityFlags: p.CompatibilityFlags,
	}
	if err := r.conn.Send(wire.Start, 0, 0, settings); errors.Is(err, wire.ErrTooLarge) {
		r.Stop("its variables are too large")
	}
	select {
	case <-r.ready:
		return nil
	case <-r.gone:
		return r.err
	}
}

// Admit reserves a place for a call, which the caller must then Run. It
// returns nil if the runner has retired.
func (r *Runner) Admit(ctx context.Context, call invoke.Call, world World) *Exchange {
	return r.admit(ctx, call, world, func(x *Exchange) {
		x.trace = world.Record(&x.call)
		x.traced = x.trace != nil
	})
}

// House is Admit for a Durable Object of a script, which the caller must then Wake.
func (r *Runner) House(script string, home Residence, world World) *Exchange {
	return r.admit(context.Background(), invoke.Call{Script: script, Request: &web.Request{}}, world, func(x *Exchange) {
		x.resident = &resident{Residence: home, pageCalls: make(chan func(), wire.PageCalls), settled: make(chan struct{})}
		x.answered, r.houses = true, true // only its visits have answers
	})
}

func (r *Runner) admit(ctx context.Context, call invoke.Call, world World, prepare func(*Exchange)) *Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.retired {
		return nil
	}
	r.lastRequest++
	x := newExchange(ctx, r, r.lastRequest, call, world)
	prepare(x)
	r.world, r.exchanges[x.id] = world, x
	return x
}

func (r *Runner) forget(x *Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.exchanges, x.id)
	delete(r.upgrades, x.id)
	r.lastUsed = time.Now()
}

func (r *Runner) countUpgrade(x *Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.upgrades[x.id] = true
}

func (r *Runner) inFlight() []*Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.exchanges))
}

// Status returns the runner's present state.
func (r *Runner) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Status{
		InFlight: len(r.exchanges), Load: len(r.exchanges) - len(r.upgrades), LastUsed: r.lastUsed, Footprint: r.footprint,
		Unused: r.lastRequest == 0, Houses: r.houses, Busy: r.busy, Retired: r.retired,
	}
}

// Retire makes the runner refuse new requests. Those in flight carry on.
func (r *Runner) Retire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.retired = true
}

// Check ends requests that have outstayed their limits, and stops a runner
// that no longer answers. It is meant to be called once a second.
func (r *Runner) Check(now time.Time) {
	exchanges := r.inFlight()
	r.mu.Lock()
	if len(exchanges) > 0 {
		r.missedPings++
		r.conn.Signal(wire.Ping, 0, 0)
	}
	deaf := r.missedPings > maxMissedPings
	r.mu.Unlock()

	if deaf {
		r.Stop("the runner stopped answering")
	}
	for _, x := range exchanges {
		x.expire(now)
	}
}

// Stop kills the runner. Requests in flight fail with the first reason given.
func (r *Runner) Stop(reason string) {
	r.mu.Lock()
	if r.err == nil {
		r.err = failed(reason)
	}
	r.retired, r.footprint = true, 0
	r.mu.Unlock()
	r.conn.Close()
}

// Wait returns once the process is gone.
func (r *Runner) Wait() { <-r.gone }
