// Package kvgate is the one way to KV, and so the one place that authorizes and
// meters it. The REST API and scripts' bindings both open a Session on a namespace.
//
// Errors are namespace's, kvstore's, access.ErrDenied and ErrReadTooLarge.
package kvgate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Gate opens sessions.
type Gate struct {
	store *namespace.Store
	meter *usage.Meter
}

// New returns the gate to a store.
func New(store *namespace.Store, meter *usage.Meter) *Gate { return &Gate{store: store, meter: meter} }

// Open returns a caller's session on the namespace that has name as its id, or
// else as its title.
func (g *Gate) Open(ctx context.Context, caller access.Caller, name string) (*Session, error) {
	ns, err := g.store.Namespace(ctx, name)
	if errors.Is(err, namespace.ErrNoNamespace) {
		ns, err = g.store.Titled(ctx, name)
	}
	if errors.Is(err, namespace.ErrNoNamespace) {
		return nil, fmt.Errorf("%w: %.80q", namespace.ErrNoNamespace, name)
	}
	if err != nil {
		return nil, err
	}
	s := &Session{Namespace: ns, gate: g, right: caller.RightOver(ns.ID, ns.Owner), by: usage.Key(caller)}
	if err := s.Require(access.ReadPairs); err != nil {
		return nil, err
	}
	return s, nil
}

// ForScript returns a script's session on the namespace with an id. The caller
// vouches that the script is bound to it.
func (g *Gate) ForScript(ctx context.Context, script, id string) (*Session, error) {
	ns, err := g.store.Namespace(ctx, id)
	if err != nil {
		return nil, err
	}
	return &Session{Namespace: ns, gate: g, right: access.WritePairs, by: usage.Script(script)}, nil
}

// Create makes a namespace that the caller owns.
func (g *Gate) Create(ctx context.Context, caller access.Caller, title string) (*namespace.Namespace, error) {
	if !caller.CreatesNamespaces() {
		return nil, fmt.Errorf("%w: a limited key cannot create namespaces", access.ErrDenied)
	}
	if err := g.checkTitle(ctx, title, ""); err != nil {
		return nil, err
	}
	return g.store.Create(ctx, "", title, caller.User)
}

// checkTitle refuses a title by which Open would find a namespace other than id.
func (g *Gate) checkTitle(ctx context.Context, title, id string) error {
	_, err := g.store.Namespace(ctx, title)
	switch {
	case errors.Is(err, namespace.ErrNoNamespace):
		return nil
	case err == nil && title != id:
		return fmt.Errorf("%w: %q is its id", namespace.ErrExists, title)
	}
	return err
}

// Namespaces returns those that the caller may use, in order of title.
func (g *Gate) Namespaces(ctx context.Context, caller access.Caller) ([]*namespace.Namespace, error) {
	all, err := g.store.Namespaces(ctx)
	foreign := func(ns *namespace.Namespace) bool { return caller.RightOver(ns.ID, ns.Owner) == access.NoRight }
	return slices.DeleteFunc(all, foreign), err
}
