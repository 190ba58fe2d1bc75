// Package blobstore keeps buckets, objects and multipart uploads.
//
// An object is a record in kvstore that names a blob. Its bytes are made
// durable first, and one commit then links the blob, releases the one that it
// replaces and adjusts the bucket's totals. So a crash can strand bytes, which
// are collected, but can never expose half an object.
//
// The Buckets, Objects and Uploads that a Store returns are shared, and must
// not be changed.
package blobstore

import (
	"context"
	"errors"
	"hash/maphash"
	"log/slog"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/blobstore/internal/lanes"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	cachedObjects = 32 << 10

	// maxAttempts bounds the retries of a commit. Each conflict means that
	// another write went through, so only a stampede reaches it.
	maxAttempts = 1000

	keyLocks = 4096
)

// Config is what a Store is built on.
type Config struct {
	Drives  *drive.Set
	Meta    *kvstore.Store
	Secrets *secret.Box   // without it, nothing can be encrypted under the store key
	Cluster *cluster.Node // nil on a single machine
	Log     *slog.Logger
	Now     func() time.Time // nil for the system's clock
	Manual  bool             // do upkeep only when Maintain is called
}

// Store is safe for concurrent use.
type Store struct {
	log     *slog.Logger
	drives  *drive.Set
	meta    *kvstore.Store
	ids     *ids.Source
	secrets *secret.Box
	blobs   *blob.Store
	md5s    *lanes.Engine
	clock   func() time.Time
	buckets *kvstore.Cache[*Bucket]
	objects *kvstore.Cache[*Object]

	// Writers of one key queue here and take turns, where they would otherwise
	// conflict again and again. Correctness rests on the commits' conditions.
	turns [keyLocks]sync.Mutex
	seed  maphash.Seed

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open returns a Store, which must be closed before cfg.Meta is.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	s := &Store{
		log:     cfg.Log,
		drives:  cfg.Drives,
		meta:    cfg.Meta,
		ids:     ids.NewSource(cfg.Meta, cfg.Cluster != nil),
		secrets: cfg.Secrets,
		md5s:    lanes.NewEngine(),
		clock:   cfg.Now,
		buckets: kvstore.NewCache(cfg.Meta, keyspace.Bucket, MaxBuckets, decodeBucket),
		objects: kvstore.NewCache(cfg.Meta, keyspace.Object, cachedObjects, decodeObject),
		seed:    maphash.MakeSeed(),
	}
	if s.clock == nil {
		s.clock = time.Now
	}
	s.blobs = blob.Open(blob.Config{Drives: cfg.Drives, Meta: cfg.Meta, IDs: s.ids, Cluster: cfg.Cluster, Log: cfg.Log})
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if !cfg.Manual {
		s.workers.Go(func() { s.blobs.Lead(ctx, s.keepAllUp) })
	}
	return s, nil
}

// Close stops the background work. No call may be in progress.
func (s *Store) Close() error {
	s.stop()
	s.workers.Wait()
	s.blobs.Close()
	s.buckets.Close()
	s.objects.Close()
	return nil
}

// Now returns the time by the store's clock.
func (s *Store) Now() time.Time { return s.now() }

// now returns the time as precisely as records keep it.
func (s *Store) now() time.Time { return fromMillis(s.clock().UnixMilli()) }

func fromMillis(ms int64) time.Time { return time.UnixMilli(ms).UTC() }

// update commits what plan builds, and plans again after each conflict.
func (s *Store) update(ctx context.Context, key string, plan func(*kvstore.Txn) error) error {
	turn := &s.turns[maphash.String(s.seed, key)%keyLocks]
	turn.Lock()
	defer turn.Unlock()
	for range maxAttempts {
		var txn kvstore.Txn
		if err := plan(&txn); err != nil {
			return err
		}
		if err := s.meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
			return err
		}
	}
	return ErrContended
}
