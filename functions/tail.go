package functions

import (
	"context"

	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/internal/invoke"
)

// ErrTooManyTails means that a script has all the listeners that it may.
var ErrTooManyTails = tail.ErrTooMany

// Tail returns a trace of each event of a script that begins from now on,
// whatever its version or node. The channel is closed when ctx ends or the Service closes.
func (s *Service) Tail(ctx context.Context, script string) (<-chan invoke.Trace, error) {
	if _, err := s.catalog.Live(ctx, script); err != nil {
		return nil, err
	}
	return s.tails.Listen(ctx, script)
}
