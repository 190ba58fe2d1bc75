package blob

import (
	"context"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	// memoryBudgetBytes bounds the buffers of all uploads together.
	memoryBudgetBytes = 128 << 20

	// Smaller buffers are bounded well enough by the requests in flight, and so
	// small writes never queue behind slow large ones.
	unbudgetedBytes = 32 << 10

	maxMemoryWait = 5 * time.Second
)

// borrow returns a buffer once the budget allows, or fails with ErrBusy.
func (s *Store) borrow(ctx context.Context, size int) (*buffer.Buffer, error) {
	if b := s.tryBorrow(size); b != nil {
		return b, nil
	}
	wait, cancel := context.WithTimeout(ctx, maxMemoryWait)
	defer cancel()
	if err := s.memory.Acquire(wait, int64(size)); err != nil {
		if ctx.Err() != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%w: uploads in progress hold all %d MiB of buffers", kvstore.ErrBusy, memoryBudgetBytes>>20)
	}
	return s.buffers.Get(size), nil
}

// tryBorrow returns a buffer, or nil if that would mean waiting.
func (s *Store) tryBorrow(size int) *buffer.Buffer {
	if size > unbudgetedBytes && !s.memory.TryAcquire(int64(size)) {
		return nil
	}
	return s.buffers.Get(size)
}

// giveBack returns a buffer, which must have its original length.
func (s *Store) giveBack(b *buffer.Buffer) {
	if size := len(b.B); size > unbudgetedBytes {
		s.memory.Release(int64(size))
	}
	b.Release()
}
