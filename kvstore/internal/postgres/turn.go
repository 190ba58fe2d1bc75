package postgres

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

const (
	// SmallValueBytes is the most that a writer is shown of a value. It needs
	// only counters, and others would cross the network under the lock.
	SmallValueBytes = 64

	// A turn with more than either is given longer.
	maxBriefKeys  = 8 << 10
	maxBriefBytes = 2 << 20
)

// Needs is all that a writer will look at.
type Needs struct {
	Keys     [][]byte // sorted
	Prefixes [][]byte
	Leases   []Lease
	Bytes    int // that it may write
}

// Turn is the sole right to write, and what its writer needs to know. It takes
// one round trip to begin, and one to end by Commit or Abandon.
type Turn struct {
	News
	db      *DB
	conn    *pgxpool.Conn
	timeout time.Duration
	found   map[string]outline
	under   map[string][][]byte
	leases  map[Lease]bool // false for one that looks to have run out
}

// outline is a row without its value, unless that is small.
type outline struct {
	row
	valueBytes int
}

// Begin waits for the turn to write.
func (db *DB) Begin(from Position, needs Needs) (t *Turn, err error) {
	long := len(needs.Keys) > maxBriefKeys || needs.Bytes > maxBriefBytes
	t = &Turn{db: db, timeout: callTimeout}
	if long {
		t.timeout = longTimeout
	}
	t.conn, err = db.start(context.Background(), db.writes, t.timeout, func(ctx context.Context, conn *pgx.Conn) error {
		t.found, t.under, t.leases = make(map[string]outline, len(needs.Keys)), map[string][][]byte{}, map[Lease]bool{}
		flight := transaction()
		if long {
			flight.Queue(applySettings, longTransaction().arguments(true)...)
		}
		flight.Queue(takeLock) // each later statement sees all that earlier writers committed
		t.ask(flight, from)
		t.askKeys(flight, needs.Keys)
		for _, prefix := range needs.Prefixes {
			t.askPrefix(flight, prefix, needs.Keys)
		}
		askLeases(flight, needs.Leases, t.leases)
		return conn.SendBatch(ctx, flight).Close()
	})
	return t, err
}

func (t *Turn) askKeys(flight *pgx.Batch, keys [][]byte) {
	flight.Queue(`
		SELECT key, CASE WHEN octet_length(value) <= $2 THEN value END, octet_length(value), revision, checksum
		FROM ledge_pairs WHERE key = ANY($1)`, keys, SmallValueBytes,
	).Query(func(rows pgx.Rows) error {
		var o outline
		_, err := pgx.ForEachRow(rows, []any{&o.Key, &o.Value, &o.valueBytes, &o.Revision, &o.checksum}, func() error {
			t.found[string(o.Key)] = o
			return nil
		})
		return err
	})
}

// askPrefix fetches one key more than the writer could delete there.
func (t *Turn) askPrefix(flight *pgx.Batch, prefix []byte, keys [][]byte) {
	end := endOf(prefix)
	first, _ := slices.BinarySearchFunc(keys, prefix, bytes.Compare)
	last, _ := slices.BinarySearchFunc(keys, end, bytes.Compare)
	flight.Queue(`SELECT key FROM ledge_pairs WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3`, prefix, end, last-first+1).
		Query(func(rows pgx.Rows) (err error) {
			t.under[string(prefix)], err = pgx.CollectRows(rows, pgx.RowTo[[]byte])
			return err
		})
}

// Pair returns the pair under one of the needed keys, with a nil Value unless
// that is small. A zero Revision means absent.
func (t *Turn) Pair(key []byte) (index.Pair, error) {
	o, ok := t.found[string(key)]
	if !ok || o.valueBytes > SmallValueBytes {
		return o.Pair, nil
	}
	return o.Pair, o.verify()
}

// AnyUnder reports whether match holds for a key under one of the needed
// prefixes. It must hold for every key but the needed ones.
func (t *Turn) AnyUnder(prefix string, match func(key []byte) bool) (bool, error) {
	return slices.ContainsFunc(t.under[prefix], match), nil
}

// Held reports whether one of the needed leases is held.
func (t *Turn) Held(lease Lease) (bool, error) {
	held, listed := t.leases[lease]
	if held || !listed {
		return held, nil
	}
	held, err := t.db.Held(context.Background(), lease)
	if t.leases[lease] = held; !held && err == nil {
		delete(t.leases, lease)
	}
	return held, err
}

// Abandon ends the turn with nothing written.
func (t *Turn) Abandon() { t.db.rollBack(t.conn) }
