// Package pool decides which runner serves a request, and how many there are.
//
// A runner holds one version of one script for life. A version gets its first
// runner on its first request, and more only while those it has are busy.
package pool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	crowded = limits.Requests / 4 // requests in flight at which a runner wants help

	// When every runner is at work, a request waits this long for one to be free.
	roomWait = 2 * time.Second
	roomPoll = 5 * time.Millisecond

	respawnPause = 5 * time.Millisecond // longer than a small script's cold start
)

var (
	errClosed = fmt.Errorf("%w: the server is stopping", invoke.ErrBusy)
	errNoRoom = fmt.Errorf("%w: every runner is in use", invoke.ErrBusy)
)

// Loader fetches a version's program when it needs a new runner.
type Loader func(context.Context) (host.Program, error)

// Pool is the server's runners.
type Pool struct {
	capacity   int
	perVersion int
	budget     int64 // bytes, for the runners' footprints
	grew       chan struct{}
	spares     chan spare
	bare       chan struct{} // signalled when the last spare is taken
	stop       chan struct{}
	background sync.WaitGroup

	mu       sync.Mutex
	versions map[string]*version
	size     int       // runners in versions, and those starting
	closeBy  time.Time // set by Drain
	closed   bool
}

// version is the runners of one version of a script.
type version struct {
	script   string
	runners  []*host.Runner
	starting *launch
}

// New returns a pool in which at most capacity runners hold a script, in budget
// bytes of memory.
func New(capacity int, budget int64, log *slog.Logger) (*Pool, error) {
	grew := make(chan struct{}, 1)
	first, err := host.Spawn(log, grew)
	if err != nil {
		return nil, err
	}
	p := &Pool{
		capacity:   capacity,
		perVersion: max(2, min(runtime.GOMAXPROCS(0), capacity/4)),
		budget:     budget,
		grew:       grew,
		spares:     make(chan spare, 1),
		bare:       make(chan struct{}, 1),
		stop:       make(chan struct{}),
		versions:   map[string]*version{},
	}
	p.spares <- spare{runner: first}
	p.background.Go(func() { p.spawnSpares(log) })
	p.background.Go(p.patrol)
	return p, nil
}

// Run serves a call on a runner of the version id, starting one if need be.
func (p *Pool) Run(ctx context.Context, id string, call invoke.Call, world host.World, load Loader) (*web.Response, error) {
	exchange, err := p.Admit(ctx, id, call, world, load)
	if err != nil {
		return nil, err
	}
	return exchange.Run(ctx)
}

// Admit is the first half of Run: the caller must begin the exchange.
func (p *Pool) Admit(ctx context.Context, id string, call invoke.Call, world host.World, load Loader) (*host.Exchange, error) {
	return p.place(ctx, func() *version { return p.version(id, call.Script) }, load,
		func(r *host.Runner) *host.Exchange { return r.Admit(ctx, call, world) })
}

// place offers runners of a version to take, until it finds one that has not retired.
func (p *Pool) place(ctx context.Context, find func() *version, load Loader, take func(*host.Runner) *host.Exchange) (*host.Exchange, error) {
	var exchange *host.Exchange
	for exchange == nil {
		err := p.await(ctx, func() (*launch, error) {
			runner, started, err := p.pick(find(), load)
			if runner != nil {
				exchange = take(runner)
			}
			return started, err
		})
		if err != nil {
			return nil, err
		}
	}
	return exchange, nil
}

// Start gives a new version its first runner, which proves that it starts.
func (p *Pool) Start(ctx context.Context, id string, program host.Program) error {
	return p.await(ctx, func() (*launch, error) {
		return p.launch(p.version(id, program.Script), func(context.Context) (host.Program, error) { return program, nil })
	})
}

// await calls try under the lock until there is room for it, and then waits for
// the launch that it returns, if any.
func (p *Pool) await(ctx context.Context, try func() (*launch, error)) error {
	for waited := time.Duration(0); ; waited += roomPoll {
		p.mu.Lock()
		started, err := (*launch)(nil), errClosed
		if !p.closed {
			started, err = try()
		}
		p.mu.Unlock()

		if started != nil {
			return started.wait(ctx)
		}
		if !errors.Is(err, errNoRoom) || waited >= roomWait {
			return err
		}
		select {
		case <-time.After(roomPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// pick returns a runner with room, or a launch to wait for.
func (p *Pool) pick(v *version, load Loader) (*host.Runner, *launch, error) {
	best, status, serving := v.choose()
	if best == nil || wantsHelp(status) && serving < p.perVersion {
		if started, err := p.launch(v, load); err == nil || best == nil {
			return nil, started, err
		}
	}
	if status.Load >= limits.Requests {
		return nil, nil, invoke.ErrBusy
	}
	return best, nil, nil
}

func (p *Pool) version(id, script string) *version {
	v := p.versions[id]
	if v == nil {
		v = &version{script: script}
		p.versions[id] = v
	}
	return v
}

// choose prefers the oldest runner that needs no help, so that the others go
// idle once a burst is over. Failing that it counts them and takes the least loaded.
func (v *version) choose() (best *host.Runner, status host.Status, serving int) {
	for _, r := range v.runners {
		s := r.Status()
		if s.Retired {
			continue
		}
		if serving++; !wantsHelp(s) {
			return r, s, serving
		}
		if best == nil || s.Load < status.Load {
			best, status = r, s
		}
	}
	return best, status, serving
}

func wantsHelp(s host.Status) bool { return s.Busy || s.Load >= crowded }
