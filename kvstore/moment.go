package kvstore

import (
	"context"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// Moment is the whole store as it was between two commits. It holds up no
// writer, but the store's Close waits for it. It is for one goroutine.
type Moment struct{ view *view }

// Moment returns the store as it is now. The caller must close it. A shared
// store allows four at once, and refuses more with ErrUnavailable.
func (s *Store) Moment(ctx context.Context) (*Moment, error) {
	v, err := s.engine.moment(ctx)
	if err != nil {
		return nil, err
	}
	return &Moment{v}, nil
}

// Each calls fn for every entry in order, until fn fails. An entry's Value is
// valid only during the call. It ends by checking the entries against the
// store's digest, so success means that none was missing or changed.
func (m *Moment) Each(ctx context.Context, fn func(Entry) error) error {
	return m.view.each(ctx, func(p index.Pair) error {
		return fn(Entry{Key: string(p.Key), Value: p.Value, Revision: Revision(p.Revision)})
	})
}

// Scan returns a cursor, which needs a Seek before use and a Close before the moment's.
func (m *Moment) Scan(prefix string) *Cursor { return m.view.walker.beside([]byte(prefix)) }

// Close lets the store forget the moment.
func (m *Moment) Close() { m.view.close() }

// view is every pair as of one revision, and the digest that they must have.
type view struct {
	walker   walker
	revision uint64
	digest   index.Digest
	ended    func() // may be nil
}

// each visits every pair. An index that turns out not to have the digest is no longer believed.
func (v *view) each(ctx context.Context, visit func(index.Pair) error) error {
	var stopped error // kept apart, so that the visitor's ErrCorrupt is not laid to the index
	err := index.Walk(ctx, v.walker, v.digest, func(p index.Pair) error {
		stopped = visit(p)
		return stopped
	})
	if stopped != nil {
		return stopped
	}
	return v.walker.vet(err)
}

func (v *view) close() {
	v.walker.Close()
	if v.ended != nil {
		v.ended()
	}
}
