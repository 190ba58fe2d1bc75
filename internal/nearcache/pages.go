package nearcache

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	// PageBytes is the most that one miss fetches, and so the most that a small
	// range of a large file costs.
	PageBytes = 1 << 20

	defaultBytes = 256 << 20
	entryBytes   = 192 // about what a page costs beside its data
)

// Place names a page.
type Place struct {
	Segment    uint64
	Row, Start int64 // of the blob, within the segment
	Offset     int64 // of the page, within the blob
}

// Cache keeps the pages that are read most often, so that one pass over a large
// file does not push out a site. A nil *Cache is a node that is not at the edge.
type Cache struct {
	capacity uint64
	pages    atomic.Pointer[keeper]
	stop     func()
}

// keeper is an *otter.Cache. As the type of a field, that would be compiled again
// in every package that imports this one, directly or not.
type keeper interface {
	Get(context.Context, Place, otter.Loader[Place, []byte]) ([]byte, error)
}

// New returns a cache of capacity bytes, or for zero 256 MiB.
func New(meta *kvstore.Store, capacity int64) *Cache {
	c := &Cache{capacity: uint64(cmp.Or(capacity, defaultBytes))}
	c.empty()
	c.stop = meta.WatchGaps(c.empty) // a database that went back may give out a segment's id again
	return c
}

func (c *Cache) empty() {
	var pages keeper = otter.Must(&otter.Options[Place, []byte]{
		MaximumWeight: c.capacity,
		Weigher:       func(_ Place, page []byte) uint32 { return uint32(entryBytes + cap(page)) },
		Logger:        &otter.NoopLogger{},
	})
	c.pages.Store(&pages)
}

// Page returns a page, which must not be changed. Readers who miss it together
// share one call of fetch. A failure is not kept.
func (c *Cache) Page(ctx context.Context, at Place, fetch func() ([]byte, error)) ([]byte, error) {
	return (*c.pages.Load()).Get(ctx, at, otter.LoaderFunc[Place, []byte](func(context.Context, Place) ([]byte, error) { return fetch() }))
}

// Close stops following the store.
func (c *Cache) Close() { c.stop() }
