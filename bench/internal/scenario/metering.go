package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"
)

// metering profiles the server under GETs, and reports the meter's share of the
// samples. A share this small would be lost in the noise between two servers.
func (r *run) metering(ctx context.Context) error {
	if err := r.stock.Put(ctx, r.numbers); err != nil {
		return fmt.Errorf("load: %w", err)
	}
	var taken *profile.Profile
	done := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer close(done)
		taken, err = r.server.Profile(ctx, time.Duration(1+r.objects/1000)*time.Second)
		return err
	})
	group.Go(func() error {
		for {
			select {
			case <-done:
				return nil
			default:
				if err := r.stock.Verify(ctx, r.numbers); err != nil {
					return err
				}
			}
		}
	})
	if err := group.Wait(); err != nil {
		return err
	}

	var all, metering int64
	for _, sample := range taken.Sample {
		if all += sample.Value[0]; slices.ContainsFunc(sample.Location, inMeter) {
			metering += sample.Value[0]
		}
	}
	if all == 0 {
		return errors.New("the server's profile has no samples")
	}
	r.note("profile", float64(all), "samples")
	r.note("metering", 100*float64(metering)/float64(all), "% of the server's processor time")
	return nil
}

func inMeter(at *profile.Location) bool {
	return slices.ContainsFunc(at.Line, func(line profile.Line) bool {
		name := line.Function.Name
		return strings.Contains(name, "/internal/usage.") || strings.HasSuffix(name, "/pipeline.(*Session).count")
	})
}
