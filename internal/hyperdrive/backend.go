package hyperdrive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	connectTimeout = 15 * time.Second
	trustedIdle    = time.Second // a connection that has rested longer is tried before it is lent
)

// backend is a signed-in connection to the database. Between loans pgconn uses
// it; during one, messages are relayed over its socket.
type backend struct {
	pg  *pgconn.PgConn
	in  *bufio.Reader
	out *bufio.Writer

	user   *session // whose state it may hold; nil when it is clean
	rested time.Time
	expiry *time.Timer
}

func dial(ctx context.Context, config *pgconn.Config) (*backend, error) {
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &backend{pg: pg, in: bufio.NewReader(pg.Conn()), out: bufio.NewWriter(pg.Conn()), rested: time.Now()}, nil
}

// withoutAddress words a failure to sign in for a script, which must not learn where the database is.
func withoutAddress(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Errorf("the database refused to sign in: %w", refusal)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("the database cannot be reached: %w", errno)
	}
	return errors.New("the database cannot be reached: `ledge hyperdrive update` tries it, and says why")
}

// try signs in with a config, and out again.
func try(ctx context.Context, c *Config) error {
	config, err := c.driver()
	if err != nil {
		return err
	}
	b, err := dial(ctx, config)
	if err == nil {
		b.close()
	}
	return err
}

// reset removes all that the last session left: settings, temporary tables,
// prepared statements, locks and subscriptions.
func (b *backend) reset(ctx context.Context) error {
	if b.user == nil {
		return nil
	}
	b.user = nil
	return b.pg.Exec(ctx, "DISCARD ALL").Close()
}

// revive makes sure that the connection works, and holds no state but that of s.
func (b *backend) revive(ctx context.Context, s *session) error {
	switch {
	case b.user != nil && b.user != s:
		return b.reset(ctx)
	case time.Since(b.rested) > trustedIdle:
		return b.pg.Ping(ctx)
	}
	return nil
}

// adopt gives a connection the settings and prepared statements of s.
func (b *backend) adopt(ctx context.Context, s *session) error {
	if b.user != s {
		b.user = s
		for name, value := range s.settings {
			result := b.pg.ExecParams(ctx, "SELECT pg_catalog.set_config($1, $2, false)", [][]byte{[]byte(name), []byte(value)}, nil, nil, nil)
			if _, err := result.Close(); err != nil {
				return fmt.Errorf("set %s: %w", name, err)
			}
		}
		for _, statement := range s.statements.prepared {
			// One that no longer parses is reported missing when it is used.
			if _, err := b.pg.Prepare(ctx, statement.Name, statement.Query, statement.ParameterOIDs); err != nil && b.pg.IsClosed() {
				return err
			}
		}
	}
	return b.pg.SyncConn(ctx)
}

// cancel asks the database to stop what the connection is running.
func (b *backend) cancel() {
	ctx, stop := context.WithTimeout(context.Background(), connectTimeout)
	defer stop()
	_ = b.pg.CancelRequest(ctx) // the protocol gives no answer either
}

// close signs out of a connection that is not on loan.
func (b *backend) close() {
	ctx, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	_ = b.pg.Close(ctx)
}
