package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// scale loads the objects, restarts with the index and then without it, and
// reads a tenth of them back after each start.
func (r *run) scale(ctx context.Context) error {
	if err := r.measure("load", func() error { return r.stock.Put(ctx, r.numbers) }); err != nil {
		return err
	}
	if err := r.restart(ctx, "clean start", func() error { return nil }); err != nil {
		return err
	}
	return r.restart(ctx, "index rebuild", func() error { return os.RemoveAll(filepath.Join(r.server.Data(), "index")) })
}

func (r *run) restart(ctx context.Context, stage string, whileStopped func() error) error {
	for _, step := range []func() error{r.server.Stop, whileStopped, r.server.Launch} {
		if err := step(); err != nil {
			return fmt.Errorf("%s: %w", stage, err)
		}
	}
	sample, _ := r.tenth()
	err := r.measure(stage, func() error {
		if err := r.server.Await(ctx); err != nil {
			return err
		}
		return r.stock.Verify(ctx, sample[:1])
	})
	if err != nil {
		return err
	}
	return r.measure("reads after the "+stage, func() error { return r.stock.Verify(ctx, sample) })
}

// measure notes how long work takes, and the server's most memory meanwhile.
func (r *run) measure(stage string, work func() error) error {
	began, finish := time.Now(), r.server.Process().Watch()
	err := work()
	elapsed := time.Since(began)
	peak, unread := finish()
	if err := errors.Join(err, unread); err != nil {
		return fmt.Errorf("%s: %w", stage, err)
	}
	r.note(stage, elapsed.Seconds(), "s")
	r.note(stage, float64(peak.Anonymous)/mib, "MiB anonymous")
	r.note(stage, float64(peak.Resident)/mib, "MiB resident")
	return nil
}
