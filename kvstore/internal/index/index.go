// Package index keeps metadata in Badger, for finding it. Nothing here is
// synced or precious: an index in any doubt is built again from the journal.
//
// Badger runs in managed mode with revisions as its timestamps. Readers see the
// revision that was last published, so they never wait for a writer, and a batch
// may span several Badger transactions and still appear all at once.
package index

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"

	"github.com/ledgestore/ledge/internal/drive"
)

const (
	// MaxValueBytes keeps values out of Badger's value log, which is never
	// collected by itself and hides corruption.
	MaxValueBytes = 768 << 10

	valueThresholdBytes = 1 << 20
	memTableBytes       = 16 << 20
	tableBytes          = 8 << 20

	// A home with no folder is a test's, which opens thousands of small indexes.
	// Badger clears a memtable and a table for each, and wants the largest
	// value within 15% of a memtable.
	smallMemTableBytes = 7 * valueThresholdBytes
	smallTableBytes    = 256 << 10
)

// Index is one Badger database. It has one writer and any number of readers.
type Index struct {
	db  *badger.DB
	dir string // "" in memory

	displaced bool

	written atomic.Int64  // bytes, roughly
	deleted atomic.Uint64 // keys
	skipped atomic.Uint64 // dead entries that cursors have stepped over

	published atomic.Uint64
	discarded atomic.Uint64 // Badger may drop what only older revisions see

	gaps gaps

	mu       sync.Mutex
	cursors  map[*Cursor]struct{}
	lastTrim uint64 // what was published at the previous Trim
}

func (h Home) open(dir string) (*Index, error) {
	opts := badger.DefaultOptions(dir).
		WithInMemory(dir == "").
		WithLogger(badgerLog{h.Log}).
		WithMetricsEnabled(false).
		WithDetectConflicts(false).
		WithMemTableSize(memTableBytes).
		WithNumMemtables(2).
		WithBaseTableSize(tableBytes).
		WithBaseLevelSize(8 * tableBytes).
		WithNumCompactors(2).
		WithValueThreshold(valueThresholdBytes).
		WithValueLogFileSize(valueThresholdBytes).
		// Uncompressed tables are read in place, so the page cache is the only cache.
		WithCompression(options.None).
		WithBlockCacheSize(0)
	if h.Dir == "" {
		opts = opts.WithMemTableSize(smallMemTableBytes).WithBaseTableSize(smallTableBytes)
	}
	db, err := badger.OpenManaged(opts)
	if err != nil {
		return nil, fmt.Errorf("open the index: %w", err)
	}
	return &Index{db: db, dir: dir, cursors: map[*Cursor]struct{}{}}, nil
}

// Publish makes what was written up to revision visible.
func (x *Index) Publish(revision uint64) { x.published.Store(revision) }

// Published returns the revision that readers see.
func (x *Index) Published() uint64 { return x.published.Load() }

// Get returns the pair under key, with a zero Revision if there is none, and
// the revision at which it looked.
func (x *Index) Get(key []byte) (p Pair, at uint64, err error) {
	for {
		// A Get is too short to register like a cursor. If it stalled for so
		// long that its revision was let go, it looks again.
		at = x.Published()
		if p, err = x.getAt(key, at); at >= x.discarded.Load() {
			return p, at, err
		}
	}
}

func (x *Index) getAt(key []byte, revision uint64) (p Pair, err error) {
	defer containPanic(&err)
	txn := x.db.NewTransactionAt(revision, false)
	defer txn.Discard()
	item, err := txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return Pair{}, nil
	}
	if err != nil {
		return Pair{}, err
	}
	err = item.Value(func(stored []byte) error {
		p, err = decodePair(key, bytes.Clone(stored))
		return err
	})
	return p, err
}

// Trim lets Badger drop the versions that no reader has needed since the last call.
func (x *Index) Trim() {
	x.mu.Lock()
	defer x.mu.Unlock()
	oldest := x.lastTrim
	for c := range x.cursors {
		oldest = min(oldest, c.revision)
	}
	x.lastTrim = x.Published()
	x.discarded.Store(oldest)
	x.db.SetDiscardTs(oldest)
}

// Waste returns how many keys have been deleted since the index was opened, and
// how many dead entries cursors have stepped over.
func (x *Index) Waste() (deleted, skipped uint64) { return x.deleted.Load(), x.skipped.Load() }

// containPanic reports Badger's panic over a damaged table as corruption.
func containPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: the index cannot be read: %v", drive.ErrCorrupt, cause)
	}
}

// badgerLog passes on Badger's complaints, and drops its progress reports.
type badgerLog struct{ log *slog.Logger }

func (l badgerLog) Errorf(format string, args ...any) {
	l.log.Error("index", "message", strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (l badgerLog) Warningf(format string, args ...any) {
	l.log.Debug("index", "message", strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (badgerLog) Infof(string, ...any)  {}
func (badgerLog) Debugf(string, ...any) {}
