package postgres

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"
)

const format = 1

// MaxKeyBytes leaves a key room in an entry of a B-tree, which has 2,704 bytes.
const MaxKeyBytes = 2560

// Checksums and marks are unsigned, and stored as the bigint with the same bits.
const createTables = `
	CREATE TABLE ledge_store (format bigint PRIMARY KEY);
	CREATE TABLE ledge_pairs (
		key      bytea PRIMARY KEY,
		value    bytea NOT NULL,
		revision bigint NOT NULL,
		checksum bigint NOT NULL
	);
	CREATE TABLE ledge_changes (
		revision bigint PRIMARY KEY,
		mark     bigint NOT NULL,
		fed      bigint NOT NULL,
		pairs    bigint NOT NULL,
		bytes    bigint NOT NULL,
		checksum bigint NOT NULL,
		entry    bytea NOT NULL
	);
	CREATE TABLE ledge_leases (
		name    bytea PRIMARY KEY,
		token   bytea NOT NULL,
		expires timestamptz NOT NULL
	);
	INSERT INTO ledge_store VALUES (%d);
	INSERT INTO ledge_changes VALUES (0, %d, 0, 0, 0, 0, '')`

const takeLock = `SELECT format FROM ledge_store FOR UPDATE`

// prepare makes the tables or checks their format. As the first call, it may
// have to wait for several dead hosts.
func (db *DB) prepare(ctx context.Context) error {
	var found int64
	conn, err := db.start(ctx, db.writes, longTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		readFormat := func() error { return conn.QueryRow(ctx, `SELECT format FROM ledge_store`, unprepared).Scan(&found) }
		if err := readFormat(); codeOf(err) != undefinedTable {
			return err
		}
		// Of processes that start together, one makes the tables and the rest fail to.
		_, failure := conn.Exec(ctx, fmt.Sprintf(createTables, format, rand.Int64()))
		if err := readFormat(); err == nil || failure == nil {
			return err
		}
		return failure
	})
	if err != nil {
		return err
	}
	conn.Release()
	if found != format {
		return fmt.Errorf("the database holds a store of format %d, and this version of ledge reads format %d", found, format)
	}
	return nil
}
