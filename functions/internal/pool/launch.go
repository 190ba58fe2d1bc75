package pool

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
)

// launch is a runner being started. Requests that need it share the wait.
type launch struct {
	done chan struct{}
	err  error
}

func (l *launch) wait(ctx context.Context) error {
	select {
	case <-l.done:
		return l.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// launch starts a runner for v, unless one is starting. The lock is held.
func (p *Pool) launch(v *version, load Loader) (*launch, error) {
	if v.starting != nil {
		return v.starting, nil
	}
	p.curb(v)
	if p.size >= p.capacity && !p.evict() {
		return nil, errNoRoom
	}
	l := &launch{done: make(chan struct{})}
	v.starting = l
	p.size++
	p.background.Go(func() {
		defer close(l.done)
		runner, err := p.load(load)

		p.mu.Lock()
		defer p.mu.Unlock()
		v.starting, l.err = nil, err
		if err != nil {
			p.size--
			return
		}
		v.runners = append(v.runners, runner)
	})
	return l, nil
}

// curb keeps a version from filling the pool with retired runners that each still
// hold a slow request, by stopping the oldest of them.
func (p *Pool) curb(v *version) {
	if len(v.runners) < max(2*p.perVersion, p.capacity/4) {
		return
	}
	i := slices.IndexFunc(v.runners, func(r *host.Runner) bool { return r.Status().Retired })
	if i < 0 {
		return
	}
	v.runners[i].Stop("its isolate was stopped, after other requests of the script had passed a limit")
	p.background.Go(v.runners[i].Wait)
	v.runners = slices.Delete(v.runners, i, i+1)
	p.size--
}

func (p *Pool) load(load Loader) (*host.Runner, error) {
	program, err := load(context.Background()) // shared, so no one request may cancel it
	if err != nil {
		return nil, err
	}
	runner, err := p.takeSpare()
	if err != nil {
		return nil, err
	}
	return runner, runner.Load(program)
}

// spare is a process spawned ahead of need, which takes that cost out of a cold start.
type spare struct {
	runner *host.Runner
	err    error
}

func (s spare) discard() {
	if s.runner != nil {
		s.runner.Stop(stopping)
		s.runner.Wait()
	}
}

// spawnSpares keeps one spare in the channel and another ready to follow it.
func (p *Pool) spawnSpares(log *slog.Logger) {
	defer close(p.spares)
	for {
		var s spare
		s.runner, s.err = host.Spawn(log, p.grew)
		select {
		case p.spares <- s:
		case <-p.stop:
			s.discard()
			return
		}
		// One has just been taken, and its cold start should have the processors.
		select {
		case <-time.After(respawnPause):
		case <-p.bare:
		}
	}
}

// takeSpare passes over the spares that failed or died while they waited, but
// not over a fresh one.
func (p *Pool) takeSpare() (*host.Runner, error) {
	for waiting := cap(p.spares) + 1; ; waiting-- {
		s, open := <-p.spares
		if !open {
			return nil, errClosed
		}
		if len(p.spares) == 0 {
			select {
			case p.bare <- struct{}{}:
			default:
			}
		}
		if waiting == 0 || s.err == nil && !s.runner.Status().Retired {
			return s.runner, s.err
		}
	}
}
