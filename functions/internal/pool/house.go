package pool

import (
	"context"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

// tightBytes is the footprint at which a runner's idle objects must make way for the others.
const tightBytes = limits.MemoryBytes * 3 / 4

// House gives a Durable Object an exchange, which the caller must Wake. The
// objects of the version id have runners apart from its requests, so that a
// request that passes a limit costs no object its memory.
func (p *Pool) House(ctx context.Context, id, script string, home host.Residence, world host.World, load Loader) (*host.Exchange, error) {
	return p.place(ctx, func() *version {
		v := p.version(id+"/objects", script)
		for _, r := range v.runners {
			thin(r, 1)
		}
		return v
	}, load, func(r *host.Runner) *host.Exchange { return r.House(script, home, world) })
}

// thin evicts idle objects from a runner that is short of room for those it has and some more.
func thin(r *host.Runner, more int) {
	switch s := r.Status(); {
	case s.Retired:
		r.Vacate(0)
	case s.Footprint > tightBytes:
		r.Vacate((s.InFlight + 1) / 2)
	case s.InFlight+more > limits.ObjectsAtEase:
		r.Vacate(limits.ObjectsAtEase * 7 / 8)
	}
}
