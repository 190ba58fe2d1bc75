package kvstore

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// PostgresConfig says where a shared Store keeps its pairs.
type PostgresConfig struct {
	URL string       // of one or more hosts, of which the one that takes writes is used
	Log *slog.Logger // nil for the default

	// Relay is for a process so far from the database that its commits would
	// keep other writers waiting. It takes a request to CommitRelayed of a
	// nearer one, and returns the reply. Its error wraps ErrUnavailable if the
	// request was never sent, or errors.ErrUnsupported to have it committed
	// from here. Any other leaves the commit in doubt.
	Relay func(ctx context.Context, request []byte) (reply []byte, err error)

	// Unfit, if set, reports that the process should leave Lead to others for now.
	Unfit func() bool
}

// shared is the engine of a store in PostgreSQL. Every exchange with the
// database also brings the news of its feed, which caches hear before the
// caller has its answer. So no cache is older than anything that this process
// has read or written, and one exchange is a barrier for them all.
type shared struct {
	db       *postgres.DB
	log      *slog.Logger
	relay    func(context.Context, []byte) ([]byte, error)
	unfit    func() bool
	follower follower
	asks     chan *ask
	trimTo   atomic.Uint64 // the revision at the last round of upkeep
	moments  atomic.Int32  // that are open

	closed  <-chan struct{}
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// OpenPostgres opens the store in a database, and makes its tables if there
// are none. It logs a warning if the database has no synchronous standby. No
// error quotes the password.
func OpenPostgres(ctx context.Context, cfg PostgresConfig) (*Store, error) {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	db, err := postgres.Open(ctx, cfg.URL, cfg.Relay != nil, cfg.Log)
	if err != nil {
		return nil, err
	}
	opened := time.Now()
	first, err := db.Read(ctx, postgres.Position{}, nil)
	if err != nil {
		db.Close()
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	e := &shared{db: db, log: cfg.Log, relay: cfg.Relay, unfit: cfg.Unfit, asks: make(chan *ask), closed: life.Done(), stop: stop}
	e.follower = follower{feeds: new(feeds), opened: opened, place: place{Position: first.Head}, digest: first.Digest}
	for range postgres.MaxReads - 1 { // one is left for leases
		e.workers.Go(func() { e.readLoop(life) })
	}
	e.workers.Go(func() { e.pollLoop(life) })
	if cfg.Relay == nil {
		e.workers.Go(func() { e.maintainLoop(life) })
	}
	s := newStore(e, e.follower.feeds)
	s.shared = e
	return s, nil
}

func (e *shared) close() {
	e.stop()
	e.workers.Wait()
	e.db.Close()
}

func (e *shared) isClosed() bool {
	select {
	case <-e.closed:
		return true
	default:
		return false
	}
}

func (e *shared) acquire(ctx context.Context, lease Lease, term time.Duration) (bool, error) {
	granted, err := e.db.Acquire(ctx, postgres.Lease(lease), term)
	if granted {
		e.catchUp() // with what earlier holders committed
	}
	return granted, err
}

func (e *shared) renew(ctx context.Context, lease Lease, term time.Duration) (bool, error) {
	return e.db.Renew(ctx, postgres.Lease(lease), term)
}

func (e *shared) release(ctx context.Context, lease Lease) error {
	return e.db.Release(ctx, postgres.Lease(lease))
}

func (e *shared) held(ctx context.Context, lease Lease) (bool, error) {
	return e.db.Held(ctx, postgres.Lease(lease))
}
