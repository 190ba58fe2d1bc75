package blob

import (
	"context"
	"errors"
	"sync"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	maxPackedBytes  = 1 << 20  // a larger blob gets a segment of its own
	maxStripeBytes  = 4 << 20  // a shared stripe takes no further blob once this full
	maxSharedBytes  = 64 << 20 // nor a shared segment a further stripe
	maxWaitingBlobs = 4096
)

// packer writes the small blobs that arrive together as one stripe of a shared
// segment, for one sync on each drive.
type packer struct {
	store *Store
	claim drive.Claim
	queue chan *packRequest

	mu         sync.Mutex // held through a stripe
	current    *openSegment
	lastStripe int64 // bytes
}

type packRequest struct {
	blob   []byte
	placed placement
	err    error
	done   chan struct{}
}

// pack makes blob durable together with its neighbours in time.
func (p *packer) pack(blob []byte) (placement, error) {
	r := &packRequest{blob: blob, done: make(chan struct{})}
	select {
	case p.queue <- r:
	default:
		return placement{}, kvstore.ErrBusy
	}
	<-r.done
	return r.placed, r.err
}

func (p *packer) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-p.queue:
			requests, blobs := p.gather(first)
			placed, err := p.write(ctx, blobs)
			for i, r := range requests {
				if r.err = err; err == nil {
					r.placed = placed[i]
				}
				close(r.done)
			}
		}
	}
}

func (p *packer) gather(r *packRequest) (requests []*packRequest, blobs [][]byte) {
	for size := 0; ; r = <-p.queue {
		requests, blobs = append(requests, r), append(blobs, r.blob)
		if size += len(r.blob); size >= maxStripeBytes || len(p.queue) == 0 {
			return requests, blobs
		}
	}
}

// write appends one stripe. If a shard fails, the segment is abandoned and the
// stripe goes whole to a new one. The caller becomes a writer of the segment
// once for each blob.
func (p *packer) write(ctx context.Context, blobs [][]byte) ([]placement, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastStripe = 0
	for _, blob := range blobs {
		p.lastStripe += int64(len(blob))
	}
	var extents []segment.Extent
	err := p.store.despiteFailures(func() (err error) {
		// One full drive ends a segment, and the next may do without it.
		if extents, err = p.append(ctx, blobs); errors.Is(err, drive.ErrNoSpace) {
			extents, err = p.append(ctx, blobs)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	placed := make([]placement, len(extents))
	for i, extent := range extents {
		placed[i] = placement{record: p.current.record, extent: extent}
		p.store.writers.add(p.current.ID)
	}
	return placed, nil
}

func (p *packer) append(ctx context.Context, blobs [][]byte) (extents []segment.Extent, err error) {
	if p.current != nil && !p.usable(ctx) {
		p.abandon()
	}
	if p.current == nil {
		if p.current, err = p.store.place(ctx, drive.Need{Bytes: p.lastStripe, Claim: p.claim}); err != nil {
			return nil, err
		}
	}
	if extents, err = p.current.Append(blobs); err != nil {
		p.abandon()
	}
	return extents, err
}

func (p *packer) usable(ctx context.Context) bool {
	o := p.current
	return o.changes == p.store.drives.Changes() && o.Rows()*int64(o.K)*segment.BlockBytes < p.limit() && !p.store.givenUp(ctx, o)
}

// limit keeps segments small enough to be compacted within a drive's reserve.
func (p *packer) limit() int64 { return min(maxSharedBytes, p.store.drives.Reserve()/4) }

// rotateIfUnusable gives up a segment that the next write would.
func (p *packer) rotateIfUnusable(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !p.usable(ctx) {
		p.abandon()
	}
}

const anySegment = 0

// rotateFrom gives up a segment, if it is the current one, so that it can be sealed.
func (p *packer) rotateFrom(id uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && (id == anySegment || id == p.current.ID) {
		p.abandon()
	}
}

func (p *packer) abandon() {
	p.current.Close()
	p.store.doneWriting(p.current.ID)
	p.current = nil
}
