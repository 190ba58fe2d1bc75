package blob

import (
	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/nearcache"
)

// fetch returns the first bytes of p: from the drives, or, where an edge node
// allows it, from the cached page that holds them.
func (r *Reader) fetch(p *piece) (segment.Chunk, error) {
	if near := nearcache.From(r.ctx); near != nil {
		return r.fetchNear(near, *p)
	}
	return r.store.shards.Read(p.layout, p.extent, p.offset, p.length)
}

func (r *Reader) fetchNear(near *nearcache.Cache, p piece) (segment.Chunk, error) {
	skip := p.offset % nearcache.PageBytes
	at := nearcache.Place{Segment: p.layout.ID, Row: p.extent.Row, Start: p.extent.Offset, Offset: p.offset - skip}
	page, err := near.Page(r.ctx, at, func() ([]byte, error) {
		page := make([]byte, min(nearcache.PageBytes, p.extent.Length-at.Offset))
		return page, r.store.shards.ReadFull(p.layout, p.extent, at.Offset, page)
	})
	if err != nil {
		return segment.Chunk{}, err
	}
	return segment.Chunk{Data: page[skip:min(skip+p.length, int64(len(page)))]}, nil
}
