package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Lease is one grant of a name.
type Lease struct{ Name, Token string }

// askLeases notes in found each grant of the leases' names, and whether it has time left.
func askLeases(flight *pgx.Batch, leases []Lease, found map[Lease]bool) {
	if len(leases) == 0 {
		return
	}
	names := make([][]byte, len(leases))
	for i, lease := range leases {
		names[i] = []byte(lease.Name)
	}
	flight.Queue(`SELECT name, token, expires > clock_timestamp() FROM ledge_leases WHERE name = ANY($1)`, names).Query(func(rows pgx.Rows) error {
		var name, token []byte
		var live bool
		_, err := pgx.ForEachRow(rows, []any{&name, &token, &live}, func() error {
			found[Lease{string(name), string(token)}] = live
			return nil
		})
		return err
	})
}

func (db *DB) grantsOf(ctx context.Context, lease Lease) (found map[Lease]bool, err error) {
	err = db.call(ctx, db.reads, func(timed context.Context, conn *pgx.Conn) error {
		found = map[Lease]bool{}
		flight := new(pgx.Batch)
		askLeases(flight, []Lease{lease}, found)
		return send(timed, conn, flight)
	})
	return found, err
}

// Acquire grants lease for term, unless its name is taken. It takes the
// writers' lock, since a turn under way may have passed its check of the last
// grant, but in a single flight, so that distance does not hold the lock.
func (db *DB) Acquire(ctx context.Context, lease Lease, term time.Duration) (bool, error) {
	grants, err := db.grantsOf(ctx, lease)
	if err != nil {
		return false, err
	}
	for _, live := range grants {
		if live {
			return false, nil
		}
	}
	// Several that waited for the lock would leave no connection for renewals,
	// or for the very turn that they wait for to settle a lapsed lease.
	select {
	case db.acquiring <- struct{}{}:
		defer func() { <-db.acquiring }()
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(callTimeout):
		return false, fmt.Errorf("%w: other leases are waiting for it", ErrUnavailable)
	}
	return db.changeLease(ctx, true, lease, `
		INSERT INTO ledge_leases VALUES ($1, $2, clock_timestamp() + $3::interval)
		ON CONFLICT (name) DO UPDATE SET token = excluded.token, expires = excluded.expires
		WHERE ledge_leases.expires <= clock_timestamp() OR ledge_leases.token = excluded.token`, term)
}

// Renew makes lease last for term from now, if it is held.
func (db *DB) Renew(ctx context.Context, lease Lease, term time.Duration) (bool, error) {
	return db.changeLease(ctx, false, lease, `
		UPDATE ledge_leases SET expires = clock_timestamp() + $3::interval
		WHERE name = $1 AND token = $2 AND expires > clock_timestamp()`, term)
}

// Release gives lease up, if it is held.
func (db *DB) Release(ctx context.Context, lease Lease) error {
	_, err := db.changeLease(ctx, false, lease, `DELETE FROM ledge_leases WHERE name = $1 AND token = $2`)
	return err
}

// Held reports whether lease is held. One that looks to have run out may have
// a renewal on its way, so it is lost only once its row is gone.
func (db *DB) Held(ctx context.Context, lease Lease) (bool, error) {
	for {
		grants, err := db.grantsOf(ctx, lease)
		if live, listed := grants[lease]; err != nil || live || !listed {
			return live && err == nil, err
		}
		gone, err := db.changeLease(ctx, false, lease, `DELETE FROM ledge_leases WHERE name = $1 AND token = $2 AND expires <= clock_timestamp()`)
		if err != nil || gone {
			return false, err
		}
	}
}

// changeLease commits a statement about lease that is safe to repeat, and reports whether it changed a row.
func (db *DB) changeLease(ctx context.Context, locked bool, lease Lease, sql string, more ...any) (changed bool, err error) {
	err = db.call(ctx, db.writes, func(ctx context.Context, conn *pgx.Conn) error {
		flight := transaction()
		if locked {
			flight.Queue(takeLock)
		}
		flight.Queue(sql, append([]any{[]byte(lease.Name), []byte(lease.Token)}, more...)...).Exec(func(tag pgconn.CommandTag) error {
			changed = tag.RowsAffected() > 0
			return nil
		})
		return commit(ctx, conn, flight)
	})
	return changed && err == nil, err
}
