package kvstore

import (
	"context"
	"errors"
	"time"
)

const maintainInterval = time.Second

func (s *Store) maintainLoop(ctx context.Context) {
	tick := time.NewTicker(maintainInterval)
	defer tick.Stop()
	var last string
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		err := s.Maintain(ctx)
		if err == nil || ctx.Err() != nil {
			last = ""
		} else if err.Error() != last {
			last = err.Error()
			s.log.Error("metadata upkeep failed", "cause", err)
		}
	}
}

// Maintain does one round of upkeep: it replaces a damaged index, lets old
// versions go, and restores the journal's mirrors.
func (s *Store) Maintain(context.Context) error {
	g := s.live.Load()
	_ = g.vet(g.index.Present())
	if fault := g.fault.Load(); fault != nil {
		if err := s.rebuild(*fault); err != nil {
			return err
		}
		g.drain()
		return errors.Join(g.index.Discard(), s.journal.Ready())
	}
	g.index.Trim()
	return s.journal.Ready()
}
