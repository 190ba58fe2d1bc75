package kvstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

const (
	leadTerm    = 5 * time.Second
	leadRenewal = time.Second
	leadRetry   = 500 * time.Millisecond
)

// Lead runs fn whenever this process holds the lease on name, so that among
// those that share the store it runs in one at a time. Its context is Fenced,
// and ends when the lease may have been lost. Lead returns when ctx ends, or
// when fn returns unprompted.
//
// If the store is not shared, Lead just calls fn. A process with a Relay never
// leads, and one that is Unfit resigns and stands back for as long as it is.
func (s *Store) Lead(ctx context.Context, name string, fn func(context.Context)) {
	if s.shared == nil {
		fn(ctx)
		return
	}
	for !s.relays() && ctx.Err() == nil {
		if asked := time.Now(); s.fit() {
			if lease, err := s.Acquire(ctx, name, leadTerm); err == nil && s.leadUnder(ctx, lease, asked, fn) {
				return
			}
		}
		pause.For(ctx, leadRetry)
	}
	<-ctx.Done()
}

func (s *Store) fit() bool { return s.shared.unfit == nil || !s.shared.unfit() }

// leadUnder reports whether fn finished its work. A term is counted from
// before it was asked for, so it ends here no later than in the database.
func (s *Store) leadUnder(ctx context.Context, lease Lease, asked time.Time, fn func(context.Context)) (finished bool) {
	leading, end := context.WithCancel(ctx)
	lapse := time.AfterFunc(leadTerm-time.Since(asked), end)
	defer lapse.Stop()
	var renewer sync.WaitGroup
	renewer.Go(func() {
		defer end()
		for pause.For(leading, leadRenewal) && s.fit() {
			asked := time.Now()
			if err := s.Renew(leading, lease, leadTerm); err == nil {
				lapse.Reset(leadTerm - time.Since(asked))
			} else if errors.Is(err, ErrLeaseLost) {
				return
			}
		}
	})
	fn(Fenced(leading, lease))
	finished = leading.Err() == nil
	end()
	renewer.Wait()

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), leadRenewal)
	defer cancel()
	_ = s.Release(parting, lease) // or else it runs out
	return finished
}
