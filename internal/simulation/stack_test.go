package simulation

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// stack is one process's storage engine, with no upkeep of its own.
type stack struct {
	drives *drive.Set
	meta   *kvstore.Store
	blobs  *blobstore.Store
	kv     *namespace.Store
}

func openStack(ctx context.Context, cfg drive.Config, kvClock func() time.Time) (s *stack, err error) {
	s = &stack{}
	cfg.DataDir, cfg.Manual = "/data", true
	if cfg.Log == nil {
		cfg.Log = slog.New(slog.DiscardHandler)
	}
	if s.drives, err = drive.Open(cfg); err != nil {
		return nil, err
	}
	secrets, err := secret.Open(s.drives, "")
	if err != nil {
		return nil, errors.Join(err, s.drives.Close())
	}
	if s.meta, err = kvstore.Open(kvstore.Config{Drives: s.drives, Log: cfg.Log, Manual: true}); err != nil {
		return nil, errors.Join(err, s.drives.Close())
	}
	if s.blobs, err = blobstore.Open(ctx, blobstore.Config{Drives: s.drives, Meta: s.meta, Secrets: secrets, Log: cfg.Log, Manual: true}); err != nil {
		return nil, errors.Join(err, s.meta.Close(), s.drives.Close())
	}
	s.kv = namespace.Open(ctx, namespace.Config{Meta: s.meta, Blobs: s.blobs.Values(), Log: cfg.Log, Now: kvClock, Manual: true})
	return s, nil
}

func (s *stack) maintain(ctx context.Context) error {
	s.drives.Probe()
	return errors.Join(s.meta.Maintain(ctx), s.kv.Maintain(ctx), s.blobs.Maintain(ctx))
}

func (s *stack) close() error {
	s.kv.Close()
	return errors.Join(s.blobs.Close(), s.meta.Close(), s.drives.Close())
}
