package postgres

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

// The server's timeouts take the lock from a process that is paused or cut
// off. The client's are a little longer, and are for a server that is.
const (
	callTimeout = 5 * time.Second
	longTimeout = 35 * time.Second
)

// applySettings passes over those that the server does not have.
const applySettings = `
	SELECT set_config(wanted.name, wanted.value, $3)
	FROM unnest($1::text[], $2::text[]) AS wanted (name, value)
	WHERE wanted.name IN (SELECT name FROM pg_settings)`

// unprepared saves a round trip on a statement that is sent once.
const unprepared = pgx.QueryExecModeExec

type settings map[string]string

func (s settings) arguments(forTransaction bool) []any {
	var names, values []string
	for name, value := range s {
		names, values = append(names, name), append(values, value)
	}
	return []any{names, values, forTransaction}
}

func briefSession() settings {
	return settings{
		"synchronous_commit":            "on",
		"client_min_messages":           "warning", // a commit that did not wait for the standby says so only thus
		"default_transaction_isolation": "read committed",

		"idle_in_transaction_session_timeout": "2s",
		"statement_timeout":                   "4s",
		"transaction_timeout":                 "4s",
		"lock_timeout":                        "0",
		"tcp_user_timeout":                    "4000",
		"tcp_keepalives_idle":                 "10",
		"tcp_keepalives_interval":             "2",

		// Every statement is meant to walk a primary key. A plan made while a
		// table was small would read all of it, and be kept as it grew.
		"enable_seqscan":    "off",
		"enable_bitmapscan": "off",
		"plan_cache_mode":   "force_generic_plan",
		"jit":               "off",

		"yb_use_hash_splitting_by_default": "off", // or YugabyteDB would not keep keys in order
	}
}

// openEndedSession is for snapshots, which lock nothing and last as long as a backup.
func openEndedSession() settings {
	s := briefSession()
	s["idle_in_transaction_session_timeout"], s["transaction_timeout"] = "0", "0"
	return s
}

// longTransaction is for a writer with too much to do in a brief session.
func longTransaction() settings {
	return settings{"idle_in_transaction_session_timeout": "10s", "statement_timeout": "30s", "transaction_timeout": "0"}
}

// warn tells the operator how the database could lose an acknowledged commit.
func (db *DB) warn(ctx context.Context, log *slog.Logger) error {
	var alone, unsynced bool
	err := db.call(ctx, db.reads, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT
			NOT EXISTS (SELECT 1 FROM pg_settings WHERE name = 'synchronous_standby_names' AND setting <> ''),
			EXISTS (SELECT 1 FROM pg_settings WHERE name = 'fsync' AND setting = 'off')`, unprepared).Scan(&alone, &unsynced)
	})
	if alone {
		log.Warn("the metadata database has no synchronous standby: losing its machine loses acknowledged writes", "setting", "synchronous_standby_names")
	}
	if unsynced {
		log.Warn("the metadata database does not sync its writes: a power cut can destroy it", "setting", "fsync")
	}
	return err
}
