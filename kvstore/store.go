// Package kvstore is the ordered, transactional store that holds all of
// ledge's metadata.
//
// One committer takes waiting transactions in order, checks their conditions
// and folds them into a batch. The batch is synced to the mirrored journal,
// applied to the index, made visible and acknowledged, in that order. So a
// reader never sees what a crash could undo, and many writers share one sync.
package kvstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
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
)

// Config says where a Store keeps its journal and its index.
type Config struct {
	Drives   *drive.Set
	IndexDir string // "" keeps the index in memory
	Log      *slog.Logger
	Manual   bool             // do upkeep only when Maintain is called
	Now      func() time.Time // times leases; nil is the system's clock
}

// Store is safe for concurrent use.
type Store struct {
	log     *slog.Logger
	drives  *drive.Set
	journal *journal.Journal
	home    index.Home
	live    atomic.Pointer[generation]
	feed    feed
	leases  leases

	gate   sync.RWMutex // held for reading to send on queue, for writing to close it
	closed bool
	queue  chan *request

	writing sync.Mutex   // held through a batch, or to see the state between two
	digest  index.Digest // of every live pair
	backlog *backlog     // nil unless a purge is under way
	retired []*generation

	upkeep sync.Mutex // held through a snapshot, a purge or a scrub
	wake   chan struct{}

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open recovers the store. With too few drives for writing it still opens, and
// commits fail with ErrReadOnly.
func Open(cfg Config) (*Store, error) {
	j, err := journal.Open(cfg.Drives, cfg.Log)
	if err != nil {
		return nil, fmt.Errorf("recover the journal: %w", err)
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	s := &Store{
		leases:  leases{now: cfg.Now, grants: map[string]grant{}},
		log:     cfg.Log,
		drives:  cfg.Drives,
		wake:    make(chan struct{}, 1),
		journal: j,
		home:    index.Home{Dir: cfg.IndexDir, Log: cfg.Log},
		queue:   make(chan *request, maxWaitingCommits),
	}
	if err := s.openIndex(); err != nil {
		return nil, err
	}
	if err := j.Ready(); err != nil {
		s.log.Warn("writes are refused until this is mended", "cause", err)
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.workers.Go(s.commitLoop)
	if !cfg.Manual {
		s.workers.Go(func() { s.maintainLoop(ctx) })
	}
	return s, nil
}

// Close finishes the waiting commits, waits for open cursors, and seals the
// index so that the next start need not rebuild it.
func (s *Store) Close() error {
	s.stop()
	s.gate.Lock()
	s.closed = true
	close(s.queue)
	s.gate.Unlock()
	s.workers.Wait()

	s.journal.Close()
	g := s.live.Swap(nil)
	g.release()
	if <-g.idle; g.fault.Load() != nil {
		s.retired = append(s.retired, g)
	} else if err := g.index.Seal(s.state(), s.digest); err != nil {
		s.log.Warn("could not save the index", "cause", err) // nothing is lost with it
	}
	s.discardRetired(true)
	return nil
}

// state names what the journal holds, for the index's seal.
func (s *Store) state() string {
	p := s.journal.Position()
	return fmt.Sprintf("%s/%d/%d", p.Store, p.Epoch, p.Last)
}
