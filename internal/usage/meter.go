package usage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/account"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	flushInterval = time.Second / 2 // with the commit's own time, a crash loses under a second
	shardCount    = 32
	rowsPerCommit = 1000 // far below the store's largest transaction

	flushService = "usage"
	flushWait    = 2 * time.Second // for other nodes, before a report
)

// Config is what a Meter needs.
type Config struct {
	Meta       *kvstore.Store
	Blobs      *blobstore.Store
	Namespaces *namespace.Store // optional
	Cluster    *cluster.Node    // nil on a single machine
	Log        *slog.Logger
	Now        func() time.Time // optional

	PriceFile string // replaces the default prices, if it exists
}

// Meter counts use in memory and adds it to the store twice a second.
// A request takes the lock of one shard, picked at random, so even a single
// busy bucket has no lock that all its requests share.
type Meter struct {
	Config
	shards [shardCount]shard

	// mu is held while counts move from the shards to the store, so that a
	// report sees each of them exactly once.
	mu      sync.Mutex
	unsaved sums[row]

	stop    context.CancelFunc
	stopped chan struct{}
	hangUp  func() // on other nodes
}

type shard struct {
	mu     sync.Mutex
	counts sums[use]

	// Comparing a use with the last is far cheaper than hashing it.
	last    use
	lastSum *Counts
}

// New starts a meter. Close it before the stores.
func New(config Config) *Meter {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Log == nil {
		config.Log = slog.Default()
	}
	ctx, stop := context.WithCancel(context.Background())
	m := &Meter{Config: config, unsaved: sums[row]{}, stop: stop, stopped: make(chan struct{})}
	for i := range m.shards {
		m.shards[i].counts = sums[use]{}
	}
	m.hangUp = m.Cluster.Answer(flushService, func(context.Context, []byte) ([]byte, error) { return nil, m.flush() })
	go m.run(ctx)
	return m
}

// Record counts use of a bucket, namespace or script, for which its owner is
// charged. It also shows under by: the key or script that asked, or nobody.
func (m *Meter) Record(of, by Account, c Counts) {
	u := use{account.DayOf(m.Now()), of, by}
	s := &m.shards[rand.N(shardCount)]
	s.mu.Lock()
	if s.lastSum == nil || s.last != u {
		s.last, s.lastSum = u, s.counts.of(u)
	}
	s.lastSum.add(c)
	s.mu.Unlock()
}

// Close stops the meter and stores what it has counted. A store that takes no
// writes can still be shut down cleanly, at the cost of those counts.
func (m *Meter) Close() error {
	m.hangUp()
	m.stop()
	<-m.stopped
	err := m.flush()
	if errors.Is(err, blobstore.ErrNoSpace) || errors.Is(err, blobstore.ErrReadOnly) || errors.Is(err, kvstore.ErrUnavailable) {
		m.Log.Warn("the usage counted since the store last took writes is lost", "error", err)
		return nil
	}
	return err
}

func (m *Meter) run(ctx context.Context) {
	defer close(m.stopped)
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			err := m.flush()
			if err != nil && !failing {
				m.Log.Warn("usage is kept in memory until the store takes writes", "error", err)
			}
			failing = err != nil
		}
	}
}

// flushCluster has every node store what it has counted. The counts of one that
// does not answer are still its to store, and show in a later report.
func (m *Meter) flushCluster(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushWait)
	defer cancel()
	if _, err := m.Cluster.Ask(ctx, flushService, nil); err != nil {
		m.Log.Warn("a usage report may lack a node's latest counts", "error", err)
	}
}

// collect empties the shards into unsaved. The caller holds mu.
func (m *Meter) collect() {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		taken := s.counts
		s.counts, s.lastSum = sums[use]{}, nil
		s.mu.Unlock()
		for u, c := range taken {
			m.unsaved.of(row{u.day, u.of}).add(*c)
			if u.by != (Account{}) {
				m.unsaved.of(row{u.day, u.by}).add(*c)
			}
		}
	}
}

func (m *Meter) flush() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	for rows := range slices.Chunk(slices.Collect(maps.Keys(m.unsaved)), rowsPerCommit) {
		if err := m.save(rows); err != nil {
			return fmt.Errorf("store usage: %w", err)
		}
	}
	return nil
}

// save keeps refused counts for the next flush. It drops those whose fate is
// unknown, since adding them again could charge twice.
func (m *Meter) save(rows []row) error {
	var txn kvstore.Txn
	for _, r := range rows {
		for field, n := range m.unsaved[r].fields() {
			if *n != 0 {
				txn.Add(r.key(field), *n)
			}
		}
	}
	err := m.Meta.Commit(context.Background(), &txn)
	if err == nil || errors.Is(err, kvstore.ErrUnknown) {
		for _, r := range rows {
			delete(m.unsaved, r)
		}
	}
	return err
}
