// Package kvstore is the ordered, transactional store that holds all of
// ledge's metadata: on its own drives, or in a PostgreSQL database that several
// processes share.
//
// Either way one committer takes waiting transactions in order, checks their
// conditions and folds them into a batch, so that many writers share one sync.
package kvstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// What a read or a commit can fail with. Only ErrUnknown leaves a commit in doubt.
var (
	ErrNotFound = errors.New("no such key")
	ErrConflict = errors.New("a condition of the commit does not hold")
	ErrTooLarge = errors.New("too large for the metadata store")
	ErrBusy     = errors.New("too many writes are waiting")
	ErrClosed   = errors.New("the store is closed")
	ErrUnknown  = journal.ErrUnknown
	ErrReadOnly = drive.ErrReadOnly
	ErrNoSpace  = drive.ErrNoSpace
	ErrCorrupt  = drive.ErrCorrupt

	ErrUnavailable = postgres.ErrUnavailable // only from a shared store
)

// Store is safe for concurrent use.
type Store struct {
	engine engine
	shared *shared // the same engine, or nil if it is the embedded one
	feeds  *feeds

	gate      sync.RWMutex // held for reading to send on queue, for writing to close it
	closed    bool
	closing   sync.Once
	queue     chan *request
	committer sync.WaitGroup
}

// engine is where a store keeps its pairs and leases.
type engine interface {
	// get also returns when it looked, on the clock by which caches are told of changes.
	get(ctx context.Context, key string) (Entry, Revision, error)
	// scan may be promised that its cursor will be read through once, and no more.
	scan(ctx context.Context, prefix string, onePass bool) (*Cursor, error)
	moment(context.Context) (*view, error)
	// commit sets each request's own outcome, or fails them all.
	commit([]*request) error

	acquire(ctx context.Context, lease Lease, term time.Duration) (granted bool, err error)
	renew(ctx context.Context, lease Lease, term time.Duration) (held bool, err error)
	release(context.Context, Lease) error
	held(context.Context, Lease) (bool, error)

	maintain(context.Context) error
	scrub(context.Context) (mended int, err error)
	trim(context.Context) error
	mirror() error
	stats() Stats
	close()
}

func newStore(e engine, f *feeds) *Store {
	s := &Store{engine: e, feeds: f, queue: make(chan *request, maxWaitingCommits)}
	s.committer.Go(s.commitLoop)
	return s
}

// Shared reports whether other processes may be using the store.
func (s *Store) Shared() bool { return s.shared != nil }

// Close finishes the waiting commits, and waits for open cursors. It may be called again.
func (s *Store) Close() error {
	s.closing.Do(func() {
		s.gate.Lock()
		s.closed = true
		close(s.queue)
		s.gate.Unlock()
		s.committer.Wait()
		s.engine.close()
	})
	return nil
}
