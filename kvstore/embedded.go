package kvstore

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

// Config says where a Store keeps its journal and its index.
type Config struct {
	Drives   *drive.Set
	IndexDir string // "" keeps the index in memory
	Log      *slog.Logger
	Manual   bool             // do upkeep only when Maintain is called
	Now      func() time.Time // times leases; nil is the system's clock
}

// embedded is the engine of a store that one process has to itself. A batch is
// synced to the mirrored journal, applied to the index, made visible and
// acknowledged, in that order. So a reader never sees what a crash could undo.
type embedded struct {
	leases
	log     *slog.Logger
	drives  *drive.Set
	journal *journal.Journal
	home    index.Home
	live    atomic.Pointer[generation]
	feeds   *feeds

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
	e := &embedded{
		log:     cfg.Log,
		drives:  cfg.Drives,
		journal: j,
		home:    index.Home{Dir: cfg.IndexDir, Log: cfg.Log},
		feeds:   new(feeds),
		wake:    make(chan struct{}, 1),
	}
	e.leases = leases{now: cfg.Now, writing: &e.writing, grants: map[string]grant{}}
	if err := e.openIndex(); err != nil {
		return nil, err
	}
	if err := j.Ready(); err != nil {
		e.log.Warn("writes are refused until this is mended", "cause", err)
	}
	var ctx context.Context
	ctx, e.stop = context.WithCancel(context.Background())
	if !cfg.Manual {
		e.workers.Go(func() { e.maintainLoop(ctx) })
	}
	return newStore(e, e.feeds), nil
}

// close seals the index, so that the next start need not rebuild it.
func (e *embedded) close() {
	e.stop()
	e.workers.Wait()
	e.journal.Close()
	g := e.live.Swap(nil)
	g.release()
	if <-g.idle; g.fault.Load() != nil {
		e.retired = append(e.retired, g)
	} else if err := g.index.Seal(e.state(), e.digest); err != nil {
		e.log.Warn("could not save the index", "cause", err) // nothing is lost with it
	}
	e.discardRetired(true)
}

// state names what the journal holds, for the index's seal.
func (e *embedded) state() string {
	p := e.journal.Position()
	return fmt.Sprintf("%s/%d/%d", p.Store, p.Epoch, p.Last)
}

func (e *embedded) get(_ context.Context, key string) (Entry, Revision, error) {
	g, err := e.use()
	if err != nil {
		return Entry{}, 0, err
	}
	defer g.release()
	p, at, err := g.index.Get([]byte(key))
	if err != nil {
		return Entry{}, 0, g.vet(err)
	}
	if p.Revision == 0 {
		return Entry{}, Revision(at), ErrNotFound
	}
	return Entry{Key: key, Value: p.Value, Revision: Revision(p.Revision)}, Revision(at), nil
}

func (e *embedded) scan(_ context.Context, prefix string, _ bool) (*Cursor, error) {
	g, err := e.use()
	if err != nil {
		return nil, err
	}
	return g.cursor(g.index.Scan([]byte(prefix))), nil
}

func (e *embedded) stats() Stats {
	live := e.currentDigest()
	return Stats{Pairs: int64(live.Count), Bytes: int64(live.Bytes), JournalBytes: e.journal.Bytes(), Batches: int64(e.journal.Position().Last)}
}
