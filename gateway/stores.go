package gateway

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

func (c *Config) driveConfig() drive.Config {
	return drive.Config{FS: vfs.OS{}, DataDir: c.DataDir, Paths: c.Drives, Parity: *c.Parity, Log: c.Log}
}

func (c *Config) indexDir() string { return filepath.Join(c.DataDir, "index") }

// openAlone opens the drives, the store key and the metadata of a single machine.
func (s *stack) openAlone(ctx context.Context, c Config) error {
	if err := s.openEmbedded(c); err != nil {
		return err
	}
	converted, err := isConverted(ctx, s.meta)
	if converted {
		return errHalfConverted
	}
	return err
}

func (s *stack) openEmbedded(c Config) (err error) {
	if s.drives, err = drive.Open(c.driveConfig()); err != nil {
		return fmt.Errorf("open the drives: %w", err)
	}
	s.closers = append(s.closers, s.drives.Close)

	if s.secrets, err = secret.Open(s.drives, c.MasterKey); err != nil {
		return fmt.Errorf("open the store key: %w", err)
	}
	if err := s.secrets.Unprotected(); err != nil {
		c.Log.Warn("the master key will protect the store key from the first start that can write", "cause", err)
	}

	if s.meta, err = kvstore.Open(kvstore.Config{Drives: s.drives, IndexDir: c.indexDir(), Log: c.Log}); err != nil {
		return fmt.Errorf("open the metadata: %w", err)
	}
	s.closers = append(s.closers, s.meta.Close)
	return nil
}

func (s *stack) openStores(ctx context.Context, c Config) (err error) {
	s.blobs, err = blobstore.Open(ctx, blobstore.Config{Drives: s.drives, Meta: s.meta, Secrets: s.secrets, Cluster: s.node, Log: c.Log})
	if err != nil {
		return fmt.Errorf("open the objects: %w", err)
	}
	s.closers = append(s.closers, s.blobs.Close)

	s.namespaces = namespace.Open(ctx, namespace.Config{Meta: s.meta, Blobs: s.blobs.Values(), Log: c.Log})
	s.onClose(s.namespaces.Close)
	return nil
}
