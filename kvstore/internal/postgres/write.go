package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// Commit ends the turn by writing the next revision, which its news then
// includes. Every key must be a needed one.
func (t *Turn) Commit(puts []index.Pair, deletes [][]byte) error {
	digest := t.Digest
	var keys wire.Writer
	replace := func(key []byte) {
		keys.Bytes(key)
		if old, ok := t.found[string(key)]; ok {
			digest.Forget(len(key)+old.valueBytes, uint64(old.checksum))
		}
	}
	for _, key := range deletes {
		replace(key)
	}
	for _, p := range puts {
		replace(p.Key)
		digest.Add(p)
	}
	var entry wire.Writer
	entry.Uint(digest.Sum) // so that histories which differ only in values have different marks
	entry = append(entry, keys...)
	head := t.Head.after(entry)

	flight := new(pgx.Batch)
	if len(deletes) > 0 {
		flight.Queue(`DELETE FROM ledge_pairs WHERE key = ANY($1)`, deletes)
	}
	putPairs(flight, puts)
	appendChange(flight, head, digest, entry)
	if err := t.finish(flight); err != nil {
		return err
	}
	t.Head, t.Digest, t.entries = head, digest, append(t.entries, entry)
	return nil
}

func (t *Turn) finish(flight *pgx.Batch) error {
	ctx, cancel := context.WithTimeout(context.Background(), t.timeout)
	defer cancel()
	if err := commit(ctx, t.conn.Conn(), flight); err != nil {
		t.db.discard(t.conn, err)
		return explain(err)
	}
	t.conn.Release()
	return nil
}

func putPairs(flight *pgx.Batch, pairs []index.Pair) {
	n := len(pairs)
	if n == 0 {
		return
	}
	keys, values, revisions, checksums := make([][]byte, n), make([][]byte, n), make([]int64, n), make([]int64, n)
	for i, p := range pairs {
		keys[i], values[i], revisions[i], checksums[i] = p.Key, p.Value, int64(p.Revision), int64(p.Sum())
	}
	flight.Queue(`
		INSERT INTO ledge_pairs SELECT key, COALESCE(value, ''), revision, checksum
		FROM unnest($1::bytea[], $2::bytea[], $3::bigint[], $4::bigint[]) AS put (key, value, revision, checksum)
		ON CONFLICT (key) DO UPDATE SET value = excluded.value, revision = excluded.revision, checksum = excluded.checksum`,
		keys, values, revisions, checksums)
}
