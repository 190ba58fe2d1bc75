package postgres

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// Reading is some pairs as they were at the head of its news.
type Reading struct {
	News
	rows map[string]row
}

// row is a pair as it is stored.
type row struct {
	index.Pair
	checksum int64
}

func (r row) verify() error {
	if uint64(r.checksum) != r.Sum() {
		return fmt.Errorf("%w: the database's row for %q fails its checksum", drive.ErrCorrupt, r.Key)
	}
	return nil
}

// Read returns the pairs under keys and the news since from, by one statement and so of one moment.
func (db *DB) Read(ctx context.Context, from Position, keys [][]byte) (*Reading, error) {
	defer db.searchIfSlow(ctx)()
	r := &Reading{rows: make(map[string]row, len(keys))}
	return r, db.call(ctx, db.reads, func(ctx context.Context, conn *pgx.Conn) error {
		if len(keys) == 0 {
			return r.scan(conn.QueryRow(ctx, `SELECT `+newsColumns+fromHead, from.arguments()...), from)
		}
		var found, values [][]byte
		var revisions, checksums []int64
		err := r.scan(conn.QueryRow(ctx, `SELECT `+newsColumns+`, found.*`+fromHead+`, (
			SELECT array_agg(key) AS k, array_agg(value) AS v, array_agg(revision) AS r, array_agg(checksum) AS c
			FROM ledge_pairs WHERE key = ANY($3)) AS found`,
			append(from.arguments(), keys)...), from, &found, &values, &revisions, &checksums)
		if err != nil {
			return err
		}
		for i, key := range found {
			r.rows[string(key)] = row{index.Pair{Key: key, Value: values[i], Revision: uint64(revisions[i])}, checksums[i]}
		}
		return nil
	})
}

// Pair returns the pair under one of the keys that were read. A zero Revision means absent.
func (r *Reading) Pair(key string) (index.Pair, error) {
	found, ok := r.rows[key]
	if !ok {
		return index.Pair{}, nil
	}
	return found.Pair, found.verify()
}

// endOf returns the first key after all that start with prefix.
func endOf(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return append(prefix[:i:i], prefix[i]+1)
		}
	}
	return bytes.Repeat([]byte{0xff}, MaxKeyBytes+1)
}
