package kvstore

import (
	"context"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// maxMoments leaves most snapshots to listings, since a backup keeps its own for hours.
const maxMoments = postgres.MaxSnapshots / 3

func (e *shared) scan(ctx context.Context, prefix string, onePass bool) (*Cursor, error) {
	c, _, err := e.open(ctx, prefix, onePass)
	if err != nil {
		return nil, err
	}
	return &Cursor{walker: rowWalker{c}}, nil
}

func (e *shared) moment(ctx context.Context) (*view, error) {
	ended := func() { e.moments.Add(-1) }
	if e.moments.Add(1) > maxMoments {
		ended()
		return nil, fmt.Errorf("%w: this node is already running %d backups or scrubs, which is the limit", ErrUnavailable, maxMoments)
	}
	c, news, err := e.open(ctx, "", false)
	if err != nil {
		ended()
		return nil, err
	}
	return &view{walker: rowWalker{c}, revision: news.Head.Revision, digest: news.Digest, ended: ended}, nil
}

func (e *shared) open(ctx context.Context, prefix string, onePass bool) (*postgres.Cursor, *postgres.News, error) {
	for !e.isClosed() {
		from, _ := e.follower.now()
		asked := time.Now()
		c, news, err := e.db.Scan(ctx, from.Position, []byte(prefix), onePass)
		if err != nil {
			return nil, nil, err
		}
		if _, ok := e.follower.absorb(from, news, asked); ok {
			return c, news, nil
		}
		c.Close()
	}
	return nil, nil, ErrClosed
}

// rowWalker is a cursor of the database.
type rowWalker struct{ *postgres.Cursor }

func (w rowWalker) Leap(key []byte) bool { return w.Seek(key) }

func (w rowWalker) beside(prefix []byte) *Cursor { return &Cursor{walker: rowWalker{w.Beside(prefix)}} }

func (rowWalker) vet(err error) error { return err }
