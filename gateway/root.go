package gateway

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/access"
)

const rootRetryInterval = time.Second

// ensureRoot settles the root key. If the store takes no writes, a new key holds
// from now on all the same, and is stored as soon as it can be.
func (s *stack) ensureRoot(ctx context.Context, c Config) (err error) {
	if s.root, err = s.keys.EnsureRoot(ctx, c.AccessKey, c.SecretKey); !errors.Is(err, access.ErrUnsaved) {
		return err
	}
	c.Log.Warn("the new root key is in use, and will be stored once the store takes writes", "cause", err)
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var saving sync.WaitGroup
	saving.Go(func() { s.saveRoot(ctx, c.Log) })
	s.closers = append(s.closers, func() error {
		cancel()
		saving.Wait()
		return nil
	})
	return nil
}

func (s *stack) saveRoot(ctx context.Context, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rootRetryInterval):
		}
		if _, err := s.keys.EnsureRoot(ctx, s.root.AccessKey, s.root.Secret); err == nil {
			log.Info("the new root key is stored")
			return
		}
	}
}
