// Package d1 keeps SQL databases that scripts and Cloudflare's API share.
//
// A database is a record here, and a built-in Durable Object with a namespace and
// a runner to itself. So SQL never runs in the server, and one database cannot
// stall another. Package d1engine is the object's side.
package d1

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// What a call can fail with, beside access.ErrDenied and the stores' errors.
var (
	ErrNoDatabase  = errors.New("no such database")
	ErrExists      = errors.New("the database exists")
	ErrName        = errors.New("invalid name or id of a database")
	ErrTooMany     = errors.New("too many databases")
	ErrSQL         = errors.New("the database refused the call") // nothing of it took effect
	ErrNoFile      = errors.New("no such file, or it has expired")
	ErrNoTransfer  = errors.New("no such import or export")
	ErrBusy        = errors.New("the database is busy")
	ErrInterrupted = errors.New("the database was interrupted") // what it was doing took effect whole, or not at all
)

// sqlError is an ErrSQL in the database's own words, which scripts match on.
type sqlError string

func (e sqlError) Error() string { return string(e) }
func (sqlError) Unwrap() error   { return ErrSQL }

// The limits of what callers send.
const (
	MaxQueryBytes = limits.QueryBytes
	MaxDumpBytes  = limits.DumpBytes
)

type (
	// Statement is SQL with its parameters.
	Statement = wire.SQLStatement

	// DumpOptions choose what an export holds.
	DumpOptions = wire.DumpOptions
)

// Config is what a Store needs.
type Config struct {
	Meta  *kvstore.Store
	Blobs namespace.Blobs // holds the files of imports and exports
	Now   func() time.Time
	Log   *slog.Logger

	Cluster *cluster.Node // nil on a single machine

	// Fetch sends a request, which may use that much CPU time, to the object of a namespace.
	Fetch func(ctx context.Context, namespace uint64, cpu time.Duration, r *web.Request) (*web.Response, error)
}

// Store holds every database.
type Store struct {
	cfg       Config
	records   *kvstore.Cache[Database]
	objects   *kvstore.Cache[string] // the id for each namespace, which every call asks for
	transfers *transfers
	hangUp    func() // on other nodes' inquiries
}

// New returns the store that is kept in cfg.Meta.
func New(cfg Config) *Store {
	s := &Store{
		cfg:       cfg,
		records:   kvstore.NewCache(cfg.Meta, recordPrefix, cachedRecords, decode[Database]),
		objects:   kvstore.NewCache(cfg.Meta, objectPrefix, cachedRecords, func(e kvstore.Entry) (string, error) { return string(e.Value), nil }),
		transfers: newTransfers(cfg.Cluster.Self().ID, cfg.Now),
	}
	s.hangUp = cfg.Cluster.Answer(transferService, s.answerInquiry)
	return s
}

// Close gives up the imports and exports that are under way.
func (s *Store) Close() {
	s.transfers.close()
	s.hangUp()
	s.records.Close()
	s.objects.Close()
}
