// Package nearcache lets an edge node answer from its own memory.
//
// Two things make a read local. Its records come from kvstore's caches, which
// follow the change feed, without first asking the database whether the feed is
// up to date. Its bytes come from the pages kept here. A page is named by its
// place in a segment, which is written once, so only records can be stale: an
// overwrite or a delete leaves pages that nothing names, and they age out.
//
// Both apply only under a context from Allow. Every other read on an edge node
// is as strong as on any node, and leaves nothing behind.
package nearcache

import (
	"context"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

// MaxAge is how long after it last heard the feed an edge node still answers by
// itself. It is Cloudflare's default cacheTtl.
const MaxAge = time.Minute

type contextKey struct{}

// Allow lets the reads under the context that it returns miss what other nodes
// wrote in the last age. They never miss this node's own writes.
func (c *Cache) Allow(ctx context.Context, age time.Duration) context.Context {
	if c == nil {
		return ctx
	}
	return context.WithValue(kvstore.AsOf(ctx, time.Now().Add(-age)), contextKey{}, c)
}

// Strict undoes Allow.
func Strict(ctx context.Context) context.Context {
	if From(ctx) == nil {
		return ctx
	}
	return context.WithValue(kvstore.AsOf(ctx, time.Time{}), contextKey{}, nil)
}

// From returns the cache that reads under ctx may use, or nil.
func From(ctx context.Context) *Cache {
	c, _ := ctx.Value(contextKey{}).(*Cache)
	return c
}
