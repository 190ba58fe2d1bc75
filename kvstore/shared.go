package kvstore

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// ErrUnavailable means that the database cannot be reached. Nothing was committed.
var ErrUnavailable = errors.New("the metadata database is unavailable")

// PostgresConfig says where a shared Store keeps its pairs.
type PostgresConfig struct {
	URL   string
	Log   *slog.Logger
	Relay func(ctx context.Context, request []byte) (reply []byte, err error)
}

// OpenPostgres opens the store in a PostgreSQL database.
func OpenPostgres(context.Context, PostgresConfig) (*Store, error) { return nil, errors.ErrUnsupported }

// Shared reports whether other processes use the store.
func (s *Store) Shared() bool { return false }

// Sync waits until caches and watchers know of every earlier commit.
func (s *Store) Sync(context.Context) error { return nil }

// AsOf lets caches and Sync under ctx miss commits made after t.
func AsOf(ctx context.Context, _ time.Time) context.Context { return ctx }

// Fenced makes commits under ctx require lease.
func Fenced(ctx context.Context, _ Lease) context.Context { return ctx }

// Lead runs fn whenever this process holds the lease on name.
func (s *Store) Lead(ctx context.Context, _ string, fn func(context.Context)) { fn(ctx) }

// WatchGaps calls fn when changes have been missed.
func (s *Store) WatchGaps(func()) (stop func()) { return func() {} }

// CommitRelayed commits what another store gave to its Relay, and returns the reply.
func (s *Store) CommitRelayed(context.Context, []byte) []byte { return nil }

// CopyFrom fills an empty shared store with every pair of source.
func (s *Store) CopyFrom(context.Context, *Store) error { return errors.ErrUnsupported }
