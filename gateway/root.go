package gateway

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const rootRetryInterval = time.Second

// ensureRoot settles the root key. If the store takes no writes, a new key holds
// from now on all the same, and is stored as soon as it can be.
func (s *stack) ensureRoot(ctx context.Context, c Config) (err error) {
	s.root, err = s.keys.EnsureRoot(ctx, c.AccessKey, c.SecretKey)
	if errors.Is(err, kvstore.ErrConflict) { // another node that was starting stored one first
		s.root, err = s.keys.EnsureRoot(ctx, c.AccessKey, c.SecretKey)
	}
	if !errors.Is(err, access.ErrUnsaved) {
		return err
	}
	c.Log.Warn("the new root key is in use, and will be stored once the store takes writes", "cause", err)
	s.background(func(ctx context.Context) { s.saveRoot(ctx, c.Log) })
	return nil
}

func (s *stack) saveRoot(ctx context.Context, log *slog.Logger) {
	for pause.For(ctx, rootRetryInterval) {
		if _, err := s.keys.EnsureRoot(ctx, s.root.AccessKey, s.root.Secret); err == nil {
			log.Info("the new root key is stored")
			return
		}
	}
}
