// Package durable finds Durable Objects, wakes them and rings their alarms.
//
// An object that is awake is an instance: a claim on its database, and an exchange
// in a runner. The directory makes a second instance wait until the first has
// ended, but safety does not rest on that. Each claim fences those before it in
// the store, and an instance lets nothing out until its writes are committed, so
// one that has been replaced can tell nobody of a write that was lost.
//
// An object that sleeps holds nothing here but its hibernating WebSockets.
//
// In a cluster the claim is also the object's place. A call tries the node that last
// had the object, or else its own, and a node that cannot claim the object names the
// one that has. Such a refusal leaves the event untouched, so only then is it sent again.
package durable

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/pool"
	"github.com/ledgestore/ledge/functions/internal/scratch"
	"github.com/ledgestore/ledge/internal/cluster"
)

// ErrNoClass is what Config.Class wraps for a namespace that does not exist.
var ErrNoClass = errors.New("the Durable Object's class has been deleted")

// Class is the code that the objects of a namespace run now.
type Class struct {
	Name    string // of the export
	Script  string
	Version string // the objects of one share runners, and those of any other are ended
	World   host.World
	Load    pool.Loader
}

// Config is what a Directory needs.
type Config struct {
	Pages   *pages.Store
	Pool    *pool.Pool
	Scratch *scratch.Space
	Cluster *cluster.Node // nil on a single machine
	Now     func() time.Time
	Log     *slog.Logger

	// Class is called for every event, so it must be quick.
	Class func(ctx context.Context, namespace uint64) (Class, error)
}

// Directory is the objects that are awake on this server.
type Directory struct {
	Config
	alarms  *alarms
	rosters host.Rosters
	routes  routes
	ctx     context.Context // ends when the directory closes
	cancel  context.CancelFunc
	keepers sync.WaitGroup

	guests atomic.Int32 // links that other nodes have open
	hangUp func()       // on those

	mu        sync.Mutex
	instances map[host.Address]*instance
	parked    map[host.Address]*pages.Database // see park
}

// Open returns a directory, and starts on the alarms that are due.
func Open(ctx context.Context, cfg Config) *Directory {
	d := &Directory{Config: cfg, instances: map[host.Address]*instance{}, parked: map[host.Address]*pages.Database{}}
	d.ctx, d.cancel = context.WithCancel(context.WithoutCancel(ctx))
	d.alarms = newAlarms(d)
	d.keepers.Go(d.patrol)
	d.hangUp = d.Cluster.Handle(service, d.serve)
	if !d.Cluster.Self().Edge {
		d.keepers.Go(d.alarms.run)
	}
	return d
}

// Close lets each object answer what it has been asked, for a moment, and ends it.
func (d *Directory) Close() {
	d.mu.Lock()
	d.cancel()
	d.mu.Unlock()
	d.keepers.Wait()
	d.dismissGuests()
}

// occupant returns the instance at an address. If there is none it makes one,
// whose life is a call of keep.
func (d *Directory) occupant(at host.Address, keep func(*instance)) (*instance, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ctx.Err() != nil {
		return nil, errStopping()
	}
	in := d.instances[at]
	if in == nil {
		in = &instance{at: at, ready: make(chan struct{}), stale: make(chan struct{}), gone: make(chan struct{})}
		if d.instances[at] = in; d.Cluster != nil {
			in.callers = newTally(d.Now())
		}
		d.keepers.Go(func() { keep(in) })
	}
	return in, nil
}

// vacate ends an instance that has stopped using its database.
func (d *Directory) vacate(in *instance) {
	parked := d.park(in)
	d.mu.Lock()
	delete(d.instances, in.at)
	d.mu.Unlock()
	close(in.gone)
	if in.db != nil && !parked {
		_ = in.db.Release(context.WithoutCancel(d.ctx)) // the store sees to a failure
	}
}

func storageID(at host.Address) pages.ID { return pages.ID{Namespace: at.Namespace, Object: at.ID} }
