package d1

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/kvstore"
)

var errReadOnly = fmt.Errorf("%w: this key is read-only", access.ErrDenied)

// Session is one caller's use of a database.
type Session struct {
	Database
	store    *Store
	readOnly bool
}

// reaches reports whether caller may use db. No key can name a database, so one
// that is confined to what it names reaches none.
func reaches(caller access.Caller, db Database) bool {
	return !caller.Confined() && (caller.Root || !caller.Anonymous() && caller.User == db.Owner)
}

// Open returns a caller's session on the database with this id or name.
func (s *Store) Open(ctx context.Context, caller access.Caller, name string) (*Session, error) {
	db, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if !reaches(caller, db) {
		return nil, fmt.Errorf("%w: this key has no right to the database %q", access.ErrDenied, name)
	}
	return &Session{Database: db, store: s, readOnly: caller.ReadOnly()}, nil
}

// Create makes an empty database that the caller owns.
func (s *Store) Create(ctx context.Context, caller access.Caller, name string) (Database, error) {
	if !caller.CreatesNamespaces() {
		return Database{}, fmt.Errorf("%w: a limited key cannot create databases", access.ErrDenied)
	}
	return s.create(ctx, "", name, caller.User)
}

// List returns the databases that the caller may use, in order of name.
func (s *Store) List(ctx context.Context, caller access.Caller) (all []Database, _ error) {
	err := s.cfg.Meta.Each(ctx, recordPrefix, func(e kvstore.Entry) error {
		db, err := decode[Database](e)
		if reaches(caller, db) {
			all = append(all, db)
		}
		return err
	})
	slices.SortFunc(all, func(a, b Database) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// Delete removes the database and all that it holds.
func (s *Session) Delete(ctx context.Context) error {
	if s.readOnly {
		return errReadOnly
	}
	return s.store.remove(ctx, s.Database)
}

// Query runs statements as one transaction, and returns Cloudflare's array of
// results. If raw, each has its rows as arrays.
func (s *Session) Query(ctx context.Context, statements []Statement, raw bool) (json.RawMessage, error) {
	r, err := jsonRequest(wire.D1Query, wire.SQLBatch{Statements: statements, Raw: raw, Each: true, ReadOnly: s.readOnly})
	if err != nil {
		return nil, err
	}
	return readAnswer(s.store.call(ctx, s.Database, limits.QueryCPU, r))
}

// Size returns the bytes and the tables that the database has.
func (s *Session) Size(ctx context.Context) (bytes int64, tables int, _ error) {
	const count = `SELECT count(*) AS n FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'`
	answer, err := s.Query(ctx, []Statement{{SQL: count}}, false)
	if err != nil {
		return 0, 0, err
	}
	var results [1]struct {
		Results [1]struct{ N int }
		Meta    struct {
			Size int64 `json:"size_after"`
		}
	}
	if err := json.Unmarshal(answer, &results); err != nil {
		return 0, 0, errors.Join(ErrInterrupted, err)
	}
	return results[0].Meta.Size, results[0].Results[0].N, nil
}
