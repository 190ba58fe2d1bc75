package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore/internal/index"
)

const (
	// maxCatchUpBytes of feed are sent to a reader. One that is further behind has a gap.
	maxCatchUpBytes  = 16 << 20
	rowOverheadBytes = 256 // so that small rows count too

	trimRows = 10_000 // in one statement
)

// Position is a place in the feed.
type Position struct {
	Revision uint64
	// mark hashes every entry so far. So reaching the database's mark proves
	// that none was missed or damaged, and that its history has not forked.
	mark uint64
	fed  int64 // the bytes of those entries
}

func (p Position) after(entry []byte) Position {
	return Position{p.Revision + 1, xxh3.HashSeed(entry, p.mark), p.fed + int64(len(entry)) + rowOverheadBytes}
}

// News is how the store stands, and what has changed since a position.
type News struct {
	Head   Position
	Digest index.Digest

	from    Position
	entries [][]byte // one for each revision: the digest's sum, and the keys that it changed
}

// Since returns the keys that changed after p. It fails unless the news leads through p to its head.
func (n *News) Since(p Position) (keys [][]byte, ok bool) {
	at := n.from
	ok = at == p
	for _, entry := range n.entries {
		if in := wire.NewReader(entry); ok {
			for in.Uint(); in.More(); {
				keys = append(keys, in.Bytes())
			}
		}
		at = at.after(entry)
		ok = ok || at == p
	}
	return keys, ok && at == n.Head
}

// Whole reports whether the news has every change since the position that it was asked from.
func (n *News) Whole() bool {
	at := n.from
	for _, entry := range n.entries {
		at = at.after(entry)
	}
	return at == n.Head
}

const (
	newsColumns = `head.revision, head.mark, head.fed, head.pairs, head.bytes, head.checksum,
		ARRAY(SELECT entry FROM ledge_changes WHERE revision > $1 AND head.fed <= $2 ORDER BY revision)`
	fromHead = ` FROM (SELECT * FROM ledge_changes ORDER BY revision DESC LIMIT 1) AS head`
)

// ask adds to flight the statement that fills n.
func (n *News) ask(flight *pgx.Batch, from Position) {
	flight.Queue(`SELECT `+newsColumns+fromHead, from.arguments()...).QueryRow(func(row pgx.Row) error { return n.scan(row, from) })
}

func (p Position) arguments() []any { return []any{int64(p.Revision), p.fed + maxCatchUpBytes} }

func (n *News) scan(row pgx.Row, from Position, more ...any) error {
	var mark, sum int64
	n.from = from
	err := row.Scan(append([]any{&n.Head.Revision, &mark, &n.Head.fed, &n.Digest.Count, &n.Digest.Bytes, &sum, &n.entries}, more...)...)
	n.Head.mark, n.Digest.Sum = uint64(mark), uint64(sum)
	return err
}

func appendChange(flight *pgx.Batch, p Position, d index.Digest, entry []byte) {
	flight.Queue(`INSERT INTO ledge_changes VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		int64(p.Revision), int64(p.mark), p.fed, int64(d.Count), int64(d.Bytes), int64(d.Sum), entry)
}

// Trim removes the feed before a revision, but never its head, and leases that have run out.
func (db *DB) Trim(ctx context.Context, before uint64) error {
	for more := true; more; {
		err := db.call(ctx, db.writes, func(ctx context.Context, conn *pgx.Conn) error {
			flight := new(pgx.Batch)
			flight.Queue(`DELETE FROM ledge_changes WHERE revision < LEAST($1::bigint,
				(SELECT max(revision) FROM ledge_changes), (SELECT min(revision) FROM ledge_changes) + $2::bigint)`,
				int64(before), trimRows).Exec(func(tag pgconn.CommandTag) error {
				more = tag.RowsAffected() == trimRows
				return nil
			})
			flight.Queue(`DELETE FROM ledge_leases WHERE expires <= clock_timestamp()`)
			return conn.SendBatch(ctx, flight).Close()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
