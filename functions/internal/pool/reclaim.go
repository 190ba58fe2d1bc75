package pool

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	closeWait = 5 * time.Second // for waitUntil work
	stopping  = "the server is stopping"

	// evictAfter keeps a new runner for the requests that are waiting for it.
	evictAfter = 20 * time.Millisecond
)

// Retire lets the runners of a script finish and go, except those of version keep,
// whose ids begin with it.
func (p *Pool) Retire(script, keep string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, v := range p.versions {
		if v.script == script && (keep == "" || !strings.HasPrefix(id, keep)) {
			for _, r := range v.runners {
				r.Retire()
			}
		}
	}
	p.dropIdle(func(_ *host.Runner, s host.Status) bool { return s.Retired })
}

func (p *Pool) patrol() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			p.sweep(now)
		case <-p.grew:
			p.relieve()
		case <-p.stop:
			return
		}
	}
}

// sweep gives back the runners that are no longer used, and checks the rest.
func (p *Pool) sweep(now time.Time) {
	p.mu.Lock()
	p.dropIdle(func(_ *host.Runner, s host.Status) bool {
		idle := now.Sub(s.LastUsed)
		return s.Retired || idle > limits.RunnerIdle || s.Unused && idle > limits.RunnerTrial
	})

	for id, v := range p.versions {
		if len(v.runners) == 0 && v.starting == nil {
			delete(p.versions, id)
		}
	}
	runners := p.runners()
	p.mu.Unlock()

	p.relieve()
	for _, r := range runners {
		r.Check(now)
	}
}

// evict makes room by stopping the retired runners, or else the one that has
// been idle for longest.
func (p *Pool) evict() bool {
	if p.dropIdle(func(_ *host.Runner, s host.Status) bool { return s.Retired }); p.size < p.capacity {
		return true
	}
	var oldest *host.Runner
	since := time.Now().Add(-evictAfter)
	for _, r := range p.runners() {
		if last, idle := r.Idle(); idle && last.Before(since) {
			oldest, since = r, last
		}
	}
	if oldest != nil {
		oldest.Vacate(0)
	}
	p.dropIdle(func(r *host.Runner, _ host.Status) bool { return r == oldest })
	return p.size < p.capacity
}

// dropIdle stops the idle runners that match. Requests are admitted under the
// same lock, so a runner that is idle here stays idle.
func (p *Pool) dropIdle(match func(*host.Runner, host.Status) bool) {
	for _, v := range p.versions {
		v.runners = slices.DeleteFunc(v.runners, func(r *host.Runner) bool {
			if s := r.Status(); s.InFlight > 0 || !match(r, s) {
				return false
			}
			r.Stop("the runner was given back")
			p.background.Go(r.Wait)
			p.size--
			return true
		})
	}
}

func (p *Pool) runners() []*host.Runner {
	all := make([]*host.Runner, 0, p.size)
	for _, v := range p.versions {
		all = append(all, v.runners...)
	}
	return all
}

// Drain waits a little for the requests in flight, which may still need objects.
func (p *Pool) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeBy = time.Now().Add(closeWait)
	serving := func(r *host.Runner) bool { s := r.Status(); return s.Load > 0 && !s.Houses }
	for slices.ContainsFunc(p.runners(), serving) && time.Now().Before(p.closeBy) {
		p.mu.Unlock()
		time.Sleep(roomPoll)
		p.mu.Lock()
	}
}

// Close refuses new requests, waits a little for the rest, and stops every runner.
func (p *Pool) Close() {
	p.mu.Lock()
	again, deadline := p.closed, cmp.Or(p.closeBy, time.Now().Add(closeWait))
	p.closed = true
	p.mu.Unlock()
	if again {
		return
	}
	for !p.drained() && time.Now().Before(deadline) {
		time.Sleep(roomPoll)
	}
	close(p.stop)
	p.background.Wait()
	for s := range p.spares {
		s.discard()
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.runners() {
		r.Stop(stopping)
		r.Wait()
	}
	clear(p.versions)
}

func (p *Pool) drained() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropIdle(func(*host.Runner, host.Status) bool { return true })
	return p.size == 0
}
