package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/backup/feed"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	commitBytes       = 1 << 20
	pairOverheadBytes = 32 // above what a transaction counts for a step
)

// RestoreOptions says what to restore, and what store to make of it.
type RestoreOptions struct {
	ID      string // "" for the newest
	Salvage bool   // go on without the blobs whose bytes are damaged

	DataDir   string
	Drives    []string
	Parity    int    // or drive.DefaultParity
	MasterKey string // if set, wraps the store keys

	Log      *slog.Logger
	Progress Progress
}

// Restored is what Restore did.
type Restored struct {
	Summary
	LostBlobs int64 `json:"lost_blobs"` // that Salvage went on without
	LostBytes int64 `json:"lost_bytes"`
}

// ErrSalvageable marks damage that touches only the bytes of some blobs.
var ErrSalvageable = errors.New("the bytes of an object cannot be restored")

// Restore makes a new store from a backup. Until it has succeeded, the store
// refuses to open, and another Restore may erase it.
func Restore(ctx context.Context, v *vault.Vault, o RestoreOptions) (_ Restored, err error) {
	lock, err := vault.Acquire(ctx, v.Place, vault.Restore)
	if err != nil {
		return Restored{}, err
	}
	defer lock.Release()

	ids, err := choose(ctx, v, o.ID)
	if err != nil {
		return Restored{}, err
	}
	m, err := load(ctx, v, ids[len(ids)-1])
	if err != nil {
		return Restored{}, err
	}
	drives, err := drive.Open(drive.Config{FS: vfs.OS{}, DataDir: o.DataDir, Paths: o.Drives, Parity: o.Parity, Restore: true, Log: o.Log})
	if err != nil {
		return Restored{}, err
	}
	defer func() { err = errors.Join(err, drives.Close()) }()
	r := restoring{RestoreOptions: o, manifest: m, vault: v, result: Restored{Summary: m.Summary}}
	if err = r.fill(ctx, drives); errors.Is(err, vault.ErrDamaged) || r.result.LostBlobs > 0 {
		err = cmp.Or(checkListed(ctx, v, m.ID), err)
	}
	if err != nil {
		return Restored{}, fmt.Errorf("restore %s: %w", m.ID, err)
	}
	return r.result, drives.FinishRestore()
}

type restoring struct {
	RestoreOptions
	manifest manifest
	vault    *vault.Vault
	result   Restored
}

func (r *restoring) fill(ctx context.Context, drives *drive.Set) (err error) {
	if _, err := secret.Adopt(drives, r.MasterKey, r.manifest.Keys); err != nil {
		return err
	}
	meta, err := kvstore.Open(kvstore.Config{Drives: drives, IndexDir: filepath.Join(r.DataDir, "index"), Log: r.Log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, meta.Close()) }()
	if err := r.records(ctx, meta); err != nil {
		return err
	}
	blobs, err := blobstore.Open(ctx, blobstore.Config{Drives: drives, Meta: meta, Log: r.Log, Manual: true})
	if err != nil {
		return err
	}
	if err := errors.Join(r.blobs(ctx, blobs.NewLoader()), blobs.Close()); err != nil {
		return err
	}
	if r.result.LostBlobs > 0 { // the next backup must not take them for copied
		return nil
	}
	return feed.Descend(ctx, meta, r.manifest.ID)
}

func (r *restoring) records(ctx context.Context, meta *kvstore.Store) error {
	txn, size := new(kvstore.Txn), 0
	for p, err := range readTable(ctx, r.vault, r.manifest.RecordTable) {
		if err != nil {
			return err
		}
		pairBytes := len(p.key) + len(p.value) + pairOverheadBytes
		if size += pairBytes; size > commitBytes {
			if err := meta.Commit(ctx, txn); err != nil {
				return err
			}
			txn, size = new(kvstore.Txn), pairBytes
		}
		txn.Put(string(p.key), p.value)
	}
	return meta.Commit(ctx, txn)
}

func (r *restoring) blobs(ctx context.Context, loader *blobstore.Loader) error {
	var done int64
	bytes := unpacker{ctx: ctx, vault: r.vault, onRead: func(n int64) {
		done += n
		r.Progress.report(done, r.manifest.Bytes)
	}}
	for e, err := range r.manifest.entries(ctx, r.vault) {
		if err == nil {
			err = r.blob(ctx, loader, e.Blob, bytes.open(e))
		}
		if err != nil {
			return err
		}
	}
	return loader.Flush(ctx)
}

func (r *restoring) blob(ctx context.Context, loader *blobstore.Loader, b blobstore.Blob, body io.Reader) error {
	err := loader.Add(ctx, b, body)
	switch {
	case !errors.Is(err, vault.ErrDamaged):
		return err
	case !r.Salvage:
		return fmt.Errorf("%w: %w", ErrSalvageable, err)
	}
	r.result.LostBlobs++
	r.result.LostBytes += b.Size
	return loader.AddLost(ctx, b)
}
