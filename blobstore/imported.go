package blobstore

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// Refusals of an import's write.
var (
	ErrLocalChange = errors.New("the key was written or deleted here")
	ErrImportEnded = errors.New("the bucket's import was forgotten")
)

// Import is the state of a bucket that is filled from another service.
//
// Every commit that changes a key of such a bucket leaves a trace of who made
// it: the source's ETag for a copy, and nothing for anyone else. A copy commits
// on condition that the trace is unchanged, so it can neither replace a local
// write nor undo a delete, even one of a key that had not arrived yet.
type Import struct {
	ID       uint64 `json:"id"`                  // of its traces; never reused
	OnDemand []byte `json:"on_demand,omitempty"` // the sealed source, if misses are fetched from it
}

// Origin marks a write as an import's copy. The zero Origin is any other write.
type Origin struct {
	Import uint64
	ETag   string // at the source
}

// Standing is what an import may know of a key.
type Standing struct {
	Current *Object // nil if there is none
	Local   bool    // it was written or deleted here, and is not the import's to touch
	ETag    string  // of the source's object that Current is a copy of, if it is one
}

func traceKey(id uint64, key string) string { return ids.Key(keyspace.Import, id, key) }

// BeginImport gives b an Import if it has none, and returns b as it then is.
func (s *Store) BeginImport(ctx context.Context, b *Bucket) (*Bucket, error) {
	id, err := s.ids.Next(ctx)
	if err != nil {
		return nil, err
	}
	err = s.Configure(ctx, b, func(c *BucketConfig) error {
		if c.Import == nil {
			c.Import = &Import{ID: id}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if b, err = s.refresh(ctx, b); err == nil && b.Config.Import == nil {
		return nil, ErrImportEnded
	}
	return b, err
}

// Standing returns that of a key in a bucket that has an Import.
func (s *Store) Standing(ctx context.Context, b *Bucket, key string) (Standing, error) {
	if err := checkKey(key); err != nil {
		return Standing{}, err
	}
	h, err := s.loadHistory(ctx, b, key, b.Config.Versioning != Unversioned)
	if err != nil {
		return Standing{}, err
	}
	standing, _, err := h.standing(ctx)
	return standing, err
}

func (h *history) standing(ctx context.Context) (Standing, kvstore.Revision, error) {
	entry, err := h.store.meta.Get(ctx, traceKey(h.bucket.Config.Import.ID, h.key))
	if errors.Is(err, kvstore.ErrNotFound) { // whatever is here came before the import
		return Standing{Current: h.current, Local: h.current != nil || h.ledger.kept > 0}, 0, nil
	}
	return Standing{Current: h.current, Local: len(entry.Value) == 0, ETag: string(entry.Value)}, entry.Revision, err
}

// admitCopy refuses an import's write to a key that is not the import's.
func (h *history) admitCopy(ctx context.Context, origin Origin) error {
	if origin == (Origin{}) {
		return nil
	}
	if now := h.bucket.Config.Import; now == nil || now.ID != origin.Import {
		return ErrImportEnded
	}
	standing, revision, err := h.standing(ctx)
	if err != nil {
		return err
	}
	if standing.Local {
		return ErrLocalChange
	}
	h.txn.IfRevision(traceKey(origin.Import, h.key), revision)
	h.origin = origin.ETag
	return nil
}

// bury has the delete of a missing key leave a trace, as the source may have it.
func (h *history) bury(version string) {
	h.modified = h.bucket.Config.Import != nil && (version == "" || version == NullVersion) && checkKey(h.key) == nil
}

func (h *history) trace() {
	if imported := h.bucket.Config.Import; imported != nil {
		h.txn.Put(traceKey(imported.ID, h.key), []byte(h.origin))
	}
}
