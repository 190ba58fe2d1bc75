package kvstore

import (
	"context"
	"fmt"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

const snapshotRecordBytes = 256 << 10

// view holds commits off just long enough to take a view and run then.
func (e *embedded) view(then func(*view) error) (*view, error) {
	e.writing.Lock()
	defer e.writing.Unlock()
	g, err := e.use()
	if err != nil {
		return nil, err
	}
	c := g.index.Scan(nil)
	v := &view{walker: g.cursor(c).walker, revision: c.Revision(), digest: e.digest}
	if then != nil {
		if err := then(v); err != nil {
			v.close()
			return nil, err
		}
	}
	return v, nil
}

func (e *embedded) moment(context.Context) (*view, error) { return e.view(nil) }

// snapshot writes the whole state to the journal, which can then drop old records.
func (e *embedded) snapshot(ctx context.Context) error {
	var snapshot *journal.Snapshot
	v, err := e.view(func(v *view) (err error) {
		snapshot, err = e.journal.BeginSnapshot(int64(v.digest.Bytes))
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
