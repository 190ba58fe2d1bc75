package kvstore

import (
	"context"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// Moment is the whole store as it was between two commits. It holds up no
// writer, but the store's Close waits for it. It is for one goroutine.
type Moment struct{ view *view }

// Moment returns the store as it is now. The caller must close it.
func (s *Store) Moment(context.Context) (*Moment, error) {
	v, err := s.view(nil)
	if err != nil {
		return nil, err
	}
	return &Moment{v}, nil
}

// Each calls fn for every entry in order, until fn fails. An entry's Value is
// valid only during the call. It ends by checking the entries against the
// journal's digest, so success means that none was missing or changed.
func (m *Moment) Each(ctx context.Context, fn func(Entry) error) error {
	var stopped error // kept apart, so that the caller's ErrCorrupt is not laid to the index
	err := m.view.each(ctx, func(p index.Pair) error {
		if stopped = fn(Entry{Key: string(p.Key), Value: p.Value, Revision: Revision(p.Revision)}); stopped != nil {
			return context.Canceled
		}
		return nil
	})
	if stopped != nil {
		return stopped
	}
	return err
}

// Scan returns a cursor, which needs a Seek before use and a Close before the moment's.
func (m *Moment) Scan(prefix string) *Cursor {
	whole := Cursor{generation: m.view.generation, cursor: m.view.cursor}
	return whole.Beside(prefix)
}

// Close lets the index forget the moment.
func (m *Moment) Close() { m.view.close() }
