// Package pages keeps the SQLite databases of Durable Objects and D1 in the
// metadata store: a record for each page, and a head with the size and the alarm.
//
// Each node holds one lease. To use a database it writes an owner record that
// names the lease, and every later commit is conditional on both. So a former
// owner can change nothing, and a database at rest costs only its records.
//
// A small transaction is one commit. A large one is staged over many, out of
// sight: new pages in their place beyond the committed size, and changed ones
// in an overlay. One commit then sets the size and publishes the overlay, and
// the overlay is folded in afterwards. A chore record stands from the first
// step to the last, so whoever comes after a crash knows what to finish or undo.
package pages

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/share"
	"github.com/ledgestore/ledge/kvstore"
)

// The size of a page, and the most that a database may hold.
const (
	PageBytes = 4096
	MaxPages  = limits.DatabaseBytes / PageBytes
)

// Every write waits its turn for a share of admittedBytes, of which one
// namespace may hold half. However scripts flood the store, a commit for S3
// finds no more than that ahead of it.
const (
	admittedBytes = 1 << 20
	stepBytes     = 256 << 10 // of records in one commit
	commitBytes   = 2 << 10   // what any commit counts as, which bounds their number
	patience      = 30 * time.Second

	_ = uint(admittedBytes/2 - stepBytes - commitBytes - 2*PageBytes) // a full step can be admitted
)

const cachedFences = 16_384

// What the use of a database can fail with, beside the metadata store's errors.
var (
	ErrFenced  = errors.New("the object has another owner now")
	ErrDropped = errors.New("the object's namespace has been deleted")
	ErrFull    = fmt.Errorf("a database may hold at most %d MiB", limits.DatabaseBytes>>20)
)

// Config says where a Store keeps its records.
type Config struct {
	Meta   *kvstore.Store
	Node   string // names this node to the others; "" on a single machine
	Log    *slog.Logger
	Manual bool // sweep only when Maintain is called
}

// Store is safe for concurrent use.
type Store struct {
	meta      *kvstore.Store
	node      string
	log       *slog.Logger
	admission *share.Pool
	fences    *kvstore.Cache[kvstore.Revision] // of owner records; nil on a single machine

	tenure    atomic.Pointer[tenure] // nil until a claim needs one
	acquiring chan struct{}          // holds a token while one is begun

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open returns a store, which must be closed before its metadata store is.
func Open(ctx context.Context, cfg Config) *Store {
	s := &Store{meta: cfg.Meta, node: cmp.Or(cfg.Node, rand.Text()), log: cfg.Log, admission: share.New("page writes", admittedBytes, patience)}
	s.acquiring = make(chan struct{}, 1)
	if cfg.Node != "" {
		s.fences = kvstore.NewCache(cfg.Meta, owners, cachedFences, func(e kvstore.Entry) (kvstore.Revision, error) { return e.Revision, nil })
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.workers.Go(func() { s.keepLease(ctx) })
	if !cfg.Manual {
		s.workers.Go(func() { s.meta.Lead(ctx, sweepLease, s.keepUp) })
	}
	return s
}

// Close gives up the node's lease, and with it every database that it still owns.
func (s *Store) Close() {
	s.stop()
	s.workers.Wait()
	if s.fences != nil {
		s.fences.Close()
	}
}

// commit applies txn, which carries size bytes of records, once it is admitted.
func (s *Store) commit(ctx context.Context, namespace uint64, txn *kvstore.Txn, size int) error {
	release, err := s.admission.Take(ctx, namespaceKey("", namespace), int64(commitBytes+size))
	if err != nil {
		return cmp.Or(context.Cause(ctx), kvstore.ErrBusy)
	}
	defer release()
	return s.meta.Commit(ctx, txn)
}

// find is Get for a key that may be absent, which gives a zero Revision.
func (s *Store) find(ctx context.Context, key string) (kvstore.Entry, error) {
	entry, err := s.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	return entry, err
}
