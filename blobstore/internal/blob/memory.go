package blob

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ledgestore/ledge/kvstore"
)

// The memory that uploads may hold. Each kind has its own share, so that slow
// senders of one kind cannot keep out another.
const (
	packedBudgetBytes = 48 << 20 // bodies that will share a stripe
	maxStreams        = 128      // larger bodies, each holding a stripe as it arrives
	maxSpareStripes   = 32       // that streams borrow to overlap their stages
	maxStripeWrites   = 16       // encoded stripes on their way to the drives

	// Smaller bodies are bounded well enough by the requests in flight.
	unbudgetedBytes = 16 << 10

	maxMemoryWait = 5 * time.Second
)

type memory struct {
	packed, streams, spares, writes *semaphore.Weighted
}

func newMemory() memory {
	return memory{
		packed:  semaphore.NewWeighted(packedBudgetBytes),
		streams: semaphore.NewWeighted(maxStreams),
		spares:  semaphore.NewWeighted(maxSpareStripes),
		writes:  semaphore.NewWeighted(maxStripeWrites),
	}
}

// share returns what an upload of at most limit bytes must hold.
func (m memory) share(limit int64) (budget *semaphore.Weighted, amount int64) {
	switch {
	case limit <= unbudgetedBytes:
		return nil, 0
	case limit <= maxPackedBytes:
		return m.packed, limit
	default:
		return m.streams, 1
	}
}

// await takes amount from budget, or fails with ErrBusy after a short wait.
func await(ctx context.Context, budget *semaphore.Weighted, amount int64) error {
	if budget.TryAcquire(amount) {
		return nil
	}
	wait, cancel := context.WithTimeout(ctx, maxMemoryWait)
	defer cancel()
	err := budget.Acquire(wait, amount)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: uploads in progress hold all the memory set aside for them", kvstore.ErrBusy)
	}
	return err
}
