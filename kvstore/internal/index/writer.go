package index

import (
	"bytes"
	"cmp"

	"github.com/dgraph-io/badger/v4"
)

// maxPendingTxns keeps Badger busy while the next one is built. A rebuild
// outruns it, and each that waits holds megabytes.
const maxPendingTxns = 2

// Writer adds changes to the index. They stay unseen until Publish.
type Writer struct {
	index   *Index
	batch   *badger.WriteBatch
	written int64
	deleted uint64
	err     error
}

// NewWriter returns a Writer, which must be flushed.
func (x *Index) NewWriter() *Writer {
	batch := x.db.NewManagedWriteBatch()
	batch.SetMaxPendingTxns(maxPendingTxns)
	return &Writer{index: x, batch: batch}
}

// Put writes a copy of p.
func (w *Writer) Put(p Pair) {
	w.index.gaps.forget(p.Key, p.Revision)
	w.written += int64(len(p.Key) + len(p.Value) + entryOverheadBytes)
	w.err = cmp.Or(w.err, w.batch.SetEntryAt(badger.NewEntry(bytes.Clone(p.Key), p.encode()), p.Revision))
}

// Delete removes key as of revision.
func (w *Writer) Delete(key []byte, revision uint64) {
	w.index.gaps.forget(key, revision)
	w.written, w.deleted = w.written+int64(len(key)+entryOverheadBytes), w.deleted+1
	w.err = cmp.Or(w.err, w.batch.DeleteAt(bytes.Clone(key), revision))
}

// Flush waits for the changes, and returns the first error among them.
func (w *Writer) Flush() error {
	w.index.written.Add(w.written)
	w.index.deleted.Add(w.deleted)
	return cmp.Or(w.err, w.batch.Flush())
}
