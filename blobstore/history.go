package blobstore

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/kvstore"
)

// history is the versions of one key, as a transaction sees and changes them.
type history struct {
	store   *Store
	bucket  *Bucket
	key     string
	current *Object // nil if there is none, or the newest is a delete marker
	ledger  ledger
	read    struct{ current, ledger kvstore.Revision }

	txn      *kvstore.Txn
	change   Stored
	modified bool
	origin   string // the source's ETag, if an import makes the change
}

func (s *Store) loadHistory(ctx context.Context, b *Bucket, key string, versioned bool) (h *history, err error) {
	h = &history{store: s, bucket: b, key: key}
	if versioned && len(key) <= MaxKeyBytes {
		if h.ledger, err = s.loadLedger(ctx, b, key); err != nil {
			return nil, err
		}
	}
	if h.current, err = s.find(ctx, b, key); h.current != nil {
		h.read.current, h.ledger.head = h.current.revision, h.current.sequence
	}
	h.read.ledger = h.ledger.revision
	return h, err
}

// revise is the one way that an object changes: in a single commit, on
// condition that its bucket and all that edit saw of its history still stand.
func (s *Store) revise(ctx context.Context, b *Bucket, key string, edit func(*history) error) error {
	record := objectKey(b, key)
	return s.update(ctx, record, func(txn *kvstore.Txn) error {
		b, err := s.refresh(ctx, b)
		if err != nil {
			return err
		}
		versioned := b.Config.Versioning != Unversioned
		h, err := s.loadHistory(ctx, b, key, versioned)
		if err != nil {
			return err
		}
		h.txn = txn
		if err := edit(h); err != nil || !h.modified {
			return err
		}
		txn.IfRevision(bucketKey(b.Name), b.revision)
		txn.IfRevision(record, h.read.current)
		h.trace()
		if versioned {
			h.saveLedger()
		}
		return s.adjust(ctx, txn, b, h.change)
	})
}

func (h *history) saveLedger() {
	record := ledgerKey(h.bucket, h.key)
	h.txn.IfRevision(record, h.read.ledger)
	if h.ledger.kept > 0 {
		h.txn.Put(record, h.ledger.encode())
	} else if h.read.ledger != 0 {
		h.txn.Delete(record)
	}
}

// find returns a version, or for "" the newest. It may be a delete marker, or nil.
func (h *history) find(ctx context.Context, version string) (*Object, error) {
	sequence := h.ledger.head
	switch {
	case h.current != nil && (version == "" || h.current.Version == version):
		return h.current, nil
	case version == NullVersion:
		sequence = h.ledger.null
	case version != "":
		if sequence = parseID(version); sequence == 0 {
			return nil, ErrVersionID
		}
	}
	if h.ledger.kept == 0 {
		return nil, nil
	}
	entry, err := h.store.meta.Get(ctx, versionKey(h.bucket, h.key, sequence))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	o, err := decodeVersion(entry)
	if err != nil || version != "" && o.Version != version {
		return nil, err
	}
	return o, nil
}

// displaced returns the version that a write now would destroy, if any.
func (h *history) displaced(ctx context.Context) (*Object, error) {
	if h.bucket.Config.Versioning == VersioningEnabled {
		return nil, nil
	}
	return h.find(ctx, NullVersion)
}

// push makes next the newest version. If it has the blob of the version that it
// displaces, it inherits that one's reference.
func (h *history) push(ctx context.Context, next, displaced *Object) error {
	if displaced != nil {
		if err := h.drop(ctx, displaced, next.blob); err != nil {
			return err
		}
	}
	next.Version = NullVersion
	if h.bucket.Config.Versioning != Unversioned {
		id, err := h.store.ids.Ordered(ctx, h.txn, h.bucket.ID, h.key)
		if err != nil {
			return err
		}
		if next.sequence = max(id, h.ledger.head+1); h.bucket.Config.Versioning == VersioningEnabled {
			next.Version = formatID(next.sequence)
		}
	}
	if h.current != nil {
		h.keep(h.current)
	}
	h.ledger.head = next.sequence
	if next.DeleteMarker {
		h.keep(next)
		h.setCurrent(nil)
		return nil
	}
	h.change.Bytes, h.change.Objects = h.change.Bytes+next.Size, h.change.Objects+1
	h.setCurrent(next)
	return nil
}

// erase destroys a version. If it was the newest, the one before takes its place.
func (h *history) erase(ctx context.Context, o *Object) error {
	wasCurrent := o == h.current
	if err := h.drop(ctx, o, 0); err != nil || o.sequence != h.ledger.head {
		return err
	}
	heir, err := h.before(ctx, o)
	if heir != nil {
		h.ledger.head = heir.sequence
	}
	if heir != nil && !heir.DeleteMarker {
		h.forget(heir)
		h.setCurrent(heir)
	} else if wasCurrent {
		h.setCurrent(nil)
	}
	return err
}

// before returns the version that precedes o, or nil.
func (h *history) before(ctx context.Context, o *Object) (*Object, error) {
	if h.ledger.kept == 0 {
		return nil, nil
	}
	c, err := h.store.meta.Scan(ctx, versionPrefix(h.bucket, h.key)+endOfKey)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if c.Seek(versionKey(h.bucket, h.key, o.sequence) + "\x00"); !c.Valid() {
		return nil, c.Err()
	}
	return decodeVersion(c.Entry())
}

// rewrite replaces the record of old by that of o, which is the same version.
func (h *history) rewrite(old, o *Object) {
	if h.modified = true; old == h.current {
		h.setCurrent(o)
	} else {
		h.txn.Put(versionKey(h.bucket, h.key, o.sequence), o.encode())
	}
}

// drop takes o out of the history and the totals. Its record is left for
// setCurrent if it is the current one.
func (h *history) drop(ctx context.Context, o *Object, inherited blob.ID) error {
	if o == h.current {
		h.current = nil
	} else {
		h.forget(o)
	}
	if !o.DeleteMarker {
		h.change.Bytes, h.change.Objects = h.change.Bytes-o.Size, h.change.Objects-1
	}
	if o.blob == inherited {
		return nil
	}
	return h.store.blobs.Release(ctx, h.txn, o.blob)
}

func (h *history) setCurrent(o *Object) {
	h.current, h.modified = o, true
	if o == nil {
		h.txn.Delete(objectKey(h.bucket, h.key))
	} else {
		h.txn.Put(objectKey(h.bucket, h.key), o.encode())
	}
}

func (h *history) keep(o *Object) {
	h.txn.Put(versionKey(h.bucket, h.key, o.sequence), o.encode())
	if h.ledger.kept++; o.Version == NullVersion {
		h.ledger.null = o.sequence
	}
}

func (h *history) forget(o *Object) {
	h.txn.Delete(versionKey(h.bucket, h.key, o.sequence))
	h.ledger.kept, h.modified = h.ledger.kept-1, true
}
