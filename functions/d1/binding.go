package d1

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

// bound returns the database that a binding leads to. A name will do for one of
// root's only, or any user could take a name and be sent a script's data.
func (s *Store) bound(ctx context.Context, id string) (Database, error) {
	db, err := s.find(ctx, id)
	if err == nil && db.ID != id && db.Owner != access.RootUser {
		return Database{}, fmt.Errorf("%w: %q belongs to %s, and can be bound only by its id", ErrExists, id, db.Owner)
	}
	return db, err
}

// Ensure creates, for root, the database that a deploy binds, unless it exists.
// If name is taken, or is not valid, the database is called by its id.
func (s *Store) Ensure(ctx context.Context, id, name string) (created bool, _ error) {
	if _, err := s.bound(ctx, id); !errors.Is(err, ErrNoDatabase) {
		return false, err
	}
	if _, err := s.find(ctx, name); err == nil || CheckName(name) != nil {
		name = id
	}
	_, err := s.create(ctx, id, name, access.RootUser)
	if errors.Is(err, ErrExists) { // as another deploy may have seen to just now
		_, err = s.bound(ctx, id)
		return false, err
	}
	return err == nil, err
}

// Binding returns the server's side of a script's binding to the database with an id.
func (s *Store) Binding(id string) host.Binding { return binding{s, id} }

type binding struct {
	store *Store
	id    string
}

// Serve passes a wire.SQLBatch on unread, and its results back. The object checks it.
func (b binding) Serve(ctx context.Context, op host.Operation) (host.Outcome, error) {
	if op.Method != wire.D1Query || op.Body == nil || op.Length < 0 || op.Length > limits.QueryBytes {
		return host.Outcome{}, fmt.Errorf("a query may be at most %d MiB, with its parameters", limits.QueryBytes>>20)
	}
	db, err := b.store.bound(ctx, b.id)
	if err != nil {
		return host.Outcome{}, err
	}
	body := io.NopCloser(op.Body)
	if op.Length <= wire.InlineBytes { // in memory, it goes with the request
		short := make([]byte, op.Length)
		if _, err := io.ReadFull(op.Body, short); err != nil {
			return host.Outcome{}, err
		}
		body = web.NewBuffer(short)
	}
	response, err := b.store.call(ctx, db, limits.QueryCPU, request(wire.D1Query, body, op.Length))
	if err != nil {
		return host.Outcome{}, err
	}
	return host.Outcome{Body: response.Body, Length: response.Length, Wanted: true}, nil
}
