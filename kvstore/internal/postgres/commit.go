package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

const warningKey = "warning"

func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[warningKey] = notice.Message
	}
}

// commit sends the last statements of a transaction, and COMMIT, in one
// flight. Unless the server is heard to refuse one of those statements, a
// failure is ErrUnknown.
func commit(ctx context.Context, conn *pgx.Conn, flight *pgx.Batch) error {
	notes, reached := conn.PgConn().CustomData(), false
	delete(notes, warningKey)
	flight.Queue(`SELECT 1`).Exec(func(pgconn.CommandTag) error {
		reached = true
		return nil
	})
	flight.Queue(`COMMIT`)
	err := conn.SendBatch(ctx, flight).Close()
	if err != nil && !reached && codeOf(err) != "" {
		return err
	}
	// When its wait for the standby is cancelled, a commit succeeds with a
	// warning, though a failover would undo it.
	if warning, ok := notes[warningKey].(string); ok && err == nil {
		err = errors.New(warning)
	}
	if err != nil {
		return fmt.Errorf("%w: PostgreSQL: %s", journal.ErrUnknown, err.Error())
	}
	return nil
}

// transaction returns a flight that commit is to end.
func transaction() *pgx.Batch {
	flight := new(pgx.Batch)
	flight.Queue(`BEGIN`)
	return flight
}
