package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

const fillFlightBytes = 1 << 20

// ErrNotEmpty means that the database has been written to.
var ErrNotEmpty = errors.New("the database already holds a store")

// Fill makes the pairs of source, which have a digest, the state of an empty
// database at a revision. It reads them back first, and commits all or none.
func (db *DB) Fill(ctx context.Context, source index.Walker, digest index.Digest, revision uint64) error {
	t, err := db.Begin(Position{}, Needs{Bytes: math.MaxInt})
	if err != nil {
		return err
	}
	if t.Head.Revision != 0 {
		t.Abandon()
		return ErrNotEmpty
	}
	own := &snapshot{db: db, conn: t.conn, users: 1}
	if err = own.copy(ctx, source, digest); err == nil {
		err = index.Walk(ctx, &Cursor{snapshot: own, end: endOf(nil)}, digest, func(index.Pair) error { return nil })
	}
	if err != nil {
		own.release()
		return err
	}
	flight := new(pgx.Batch)
	// No entry leads to this mark, so every reader has a gap.
	appendChange(flight, Position{Revision: max(revision, 1), mark: rand.Uint64()}, digest, []byte{})
	return t.finish(flight)
}

func (s *snapshot) copy(ctx context.Context, source index.Walker, digest index.Digest) error {
	var pairs []index.Pair
	size := 0
	flush := func() error {
		flight := new(pgx.Batch)
		putPairs(flight, pairs)
		pairs, size = pairs[:0], 0
		return s.send(flight)
	}
	err := index.Walk(ctx, source, digest, func(p index.Pair) error {
		if size >= fillFlightBytes {
			if err := flush(); err != nil {
				return err
			}
		}
		if len(p.Key) > MaxKeyBytes {
			return fmt.Errorf("the key %.100q has %d bytes, where %d is the limit", p.Key, len(p.Key), MaxKeyBytes)
		}
		pairs = append(pairs, index.Pair{Key: bytes.Clone(p.Key), Value: bytes.Clone(p.Value), Revision: p.Revision})
		size += len(p.Key) + len(p.Value) + rowOverheadBytes
		return nil
	})
	if err != nil || len(pairs) == 0 {
		return err
	}
	return flush()
}
