package kvstore

import (
	"context"
	"fmt"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

const snapshotRecordBytes = 256 << 10

// view is the index as of one revision, and the digest that it must have.
type view struct {
	generation *generation
	cursor     *index.Cursor
	digest     index.Digest
}

// view holds commits off just long enough to take a view and run then.
func (s *Store) view(then func(*view) error) (*view, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	g, err := s.acquire()
	if err != nil {
		return nil, err
	}
	v := &view{generation: g, cursor: g.index.Scan(nil), digest: s.digest}
	if then != nil {
		if err := then(v); err != nil {
			v.close()
			return nil, err
		}
	}
	return v, nil
}

func (v *view) close() {
	v.cursor.Close()
	v.generation.release()
}

// each visits every pair, and then checks that together they have the digest.
// An index that fails is no longer believed.
func (v *view) each(ctx context.Context, visit func(index.Pair) error) error {
	var found index.Digest
	for ok := v.cursor.Seek(nil); ok; ok = v.cursor.Next() {
		found.Add(v.cursor.Pair())
		if err := visit(v.cursor.Pair()); err != nil {
			return err
		}
		if found.Count%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	err := v.cursor.Err()
	if err == nil && found != v.digest {
		err = fmt.Errorf("%w: the index holds %+v, and the journal says %+v", ErrCorrupt, found, v.digest)
	}
	return v.generation.vet(err)
}

// snapshot writes the whole state to the journal, which can then drop old records.
func (s *Store) snapshot(ctx context.Context) error {
	var snapshot *journal.Snapshot
	v, err := s.view(func(v *view) (err error) {
		snapshot, err = s.journal.BeginSnapshot(int64(v.digest.Bytes))
		return err
	})
	if err != nil {
		return err
	}
	defer snapshot.Close()
	err = v.export(ctx, snapshot.Add)
	v.close()
	if err != nil {
		return err
	}
	return snapshot.Finish(func(read func(func([]byte) error) error) error {
		var found index.Digest
		err := read(func(payload []byte) error {
			if _, err := decodePairs(payload, found.Add); err != nil {
				return err
			}
			return ctx.Err()
		})
		if err == nil && found != v.digest {
			err = fmt.Errorf("%w: it holds %+v, and should hold %+v", ErrCorrupt, found, v.digest)
		}
		return err
	})
}

// export passes the view to emit as the records of a snapshot.
func (v *view) export(ctx context.Context, emit func(payload []byte) error) error {
	var w wire.Writer
	encodeDigest(&w, v.digest)
	head := len(w)
	err := v.each(ctx, func(p index.Pair) (err error) {
		if len(w) >= snapshotRecordBytes {
			err, w = emit(w), w[:head]
		}
		encodePair(&w, p)
		return err
	})
	if err != nil {
		return err
	}
	return emit(w)
}
