package postgres

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// snapshot is an open transaction, and a count of the cursors that read in it.
type snapshot struct {
	db *DB

	mu    sync.Mutex
	conn  *pgxpool.Conn
	users int
	err   error // which ended it
}

// send sees a flight through until ctx's deadline, even if ctx is cancelled:
// giving up would cost the connection.
func send(ctx context.Context, conn *pgx.Conn, flight *pgx.Batch) error {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	return conn.SendBatch(ctx, flight).Close()
}

func (s *snapshot) send(flight *pgx.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return s.err
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if err := s.conn.SendBatch(ctx, flight).Close(); err != nil {
		s.db.discard(s.conn, err)
		s.err = explain(err)
	}
	return s.err
}

func (s *snapshot) retain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
}

// release does not wait for the rollback, which would cost every scan a round trip.
func (s *snapshot) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 && s.err == nil {
		go s.db.rollBack(s.conn)
	}
}

// rollBack ends conn's transaction and gives it back.
func (db *DB) rollBack(conn *pgxpool.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if _, err := conn.Exec(ctx, `ROLLBACK`); err != nil {
		db.discard(conn, err)
		return
	}
	conn.Release()
}
