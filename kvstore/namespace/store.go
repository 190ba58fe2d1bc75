// Package namespace keeps KV namespaces: maps of keys to values, with metadata
// and expiry, in the model and limits of Workers KV.
//
// A pair is one record in kvstore. A small value lies in the record, and a
// large one in a blob that is durable before the record names it. One commit
// writes the record, releases the blob that it replaces, moves the pair in the
// queue of expiries and adjusts the namespace's totals, so all four agree after
// any crash. Reads judge expiry by the clock, and never wait for the sweeper.
//
// What a Store returns is shared, and must not be changed.
package namespace

import (
	"context"
	"errors"
	"hash/maphash"
	"log/slog"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	cachedPairs = 64 << 10 // of 512 bytes

	// maxAttempts bounds the retries of a commit. Each conflict means that
	// another write went through, so only a stampede reaches it.
	maxAttempts = 1000

	// maxContention bounds them in time too, for a distant node, whose attempts
	// are slow and lose to any steady writer nearer the database.
	maxContention = 10 * time.Second

	keyLocks = 4096
)

// Config is what a Store is built on.
type Config struct {
	Meta   *kvstore.Store
	Blobs  Blobs
	Log    *slog.Logger
	Now    func() time.Time // nil for the system's clock
	Manual bool             // do upkeep only when Maintain is called
}

// Store is safe for concurrent use.
type Store struct {
	meta       *kvstore.Store
	blobs      Blobs
	log        *slog.Logger
	now        func() time.Time
	namespaces *kvstore.Cache[*Namespace]
	titles     *kvstore.Cache[string] // of ids
	pairs      *kvstore.Cache[*record]

	// Writers of one key queue here and take turns, where they would otherwise
	// conflict again and again. Correctness rests on the commits' conditions.
	turns [keyLocks]sync.Mutex
	seed  maphash.Seed

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open returns a Store, which must be closed before cfg.Blobs and cfg.Meta are.
func Open(ctx context.Context, cfg Config) *Store {
	s := &Store{
		meta:       cfg.Meta,
		blobs:      cfg.Blobs,
		log:        cfg.Log,
		now:        cfg.Now,
		namespaces: kvstore.NewCache(cfg.Meta, namespacePrefix, 2*MaxNamespaces, decodeNamespace),
		titles:     kvstore.NewCache(cfg.Meta, titlePrefix, 2*MaxNamespaces, decodeID),
		pairs:      kvstore.NewCache(cfg.Meta, keyspace.Pair, cachedPairs, decodeRecord),
		seed:       maphash.MakeSeed(),
	}
	if s.now == nil {
		s.now = time.Now
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if !cfg.Manual {
		s.workers.Go(func() { s.keepUp(ctx) })
	}
	return s
}

// Close stops the background work. No call may be in progress.
func (s *Store) Close() {
	s.stop()
	s.workers.Wait()
	s.namespaces.Close()
	s.titles.Close()
	s.pairs.Close()
}

// update commits what plan builds, and plans again after each conflict.
func (s *Store) update(ctx context.Context, plan func(*kvstore.Txn) error) error {
	var firstConflict time.Time
	for attempt := range maxAttempts {
		var txn kvstore.Txn
		if err := plan(&txn); err != nil {
			return err
		}
		if err := s.meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
			return err
		}
		if attempt == 0 {
			firstConflict = time.Now()
		} else if time.Since(firstConflict) > maxContention {
			break
		}
	}
	return ErrContended
}

// observe reads an entry, which is zero if absent, and makes txn depend on it.
func (s *Store) observe(ctx context.Context, txn *kvstore.Txn, key string) (kvstore.Entry, error) {
	entry, err := s.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	txn.IfRevision(key, entry.Revision)
	return entry, err
}
