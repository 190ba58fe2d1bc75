package backup

import (
	"context"
	"errors"
	"fmt"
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
	ID string // "" for the newest

	DataDir   string
	Drives    []string
	Parity    int    // or drive.DefaultParity
	MasterKey string // if set, wraps the store keys

	Log      *slog.Logger
	Progress Progress
}

// Restore makes a new store from a backup. Until it has succeeded, the store
// refuses to open, and another Restore may erase it.
func Restore(ctx context.Context, v *vault.Vault, o RestoreOptions) (_ Summary, err error) {
	ids, err := choose(ctx, v, o.ID)
	if err != nil {
		return Summary{}, err
	}
	m, err := load(ctx, v, ids[len(ids)-1])
	if err != nil {
		return Summary{}, err
	}
	drives, err := drive.Open(drive.Config{FS: vfs.OS{}, DataDir: o.DataDir, Paths: o.Drives, Parity: o.Parity, Restore: true, Log: o.Log})
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, drives.Close()) }()
	r := restoring{RestoreOptions: o, manifest: m, vault: v}
	if err := r.fill(ctx, drives); err != nil {
		return Summary{}, fmt.Errorf("restore %s: %w", m.ID, err)
	}
	return m.Summary, drives.FinishRestore()
}

type restoring struct {
	RestoreOptions
	manifest manifest
	vault    *vault.Vault
}

func (r restoring) fill(ctx context.Context, drives *drive.Set) (err error) {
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
	return feed.Descend(ctx, meta, r.manifest.ID)
}

func (r restoring) records(ctx context.Context, meta *kvstore.Store) error {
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

func (r restoring) blobs(ctx context.Context, loader *blobstore.Loader) error {
	var done int64
	bytes := unpacker{ctx: ctx, vault: r.vault, onRead: func(n int64) {
		done += n
		r.Progress.report(done, r.manifest.Bytes)
	}}
	for e, err := range r.manifest.entries(ctx, r.vault) {
		if err == nil {
			err = loader.Add(ctx, e.Blob, bytes.open(e))
		}
		if err != nil {
			return err
		}
	}
	return loader.Flush(ctx)
}
