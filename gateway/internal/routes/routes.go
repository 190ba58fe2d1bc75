// Package routes keeps the addresses at which scripts answer: Cloudflare's URL
// patterns, custom domains, and whether a script's own host is on.
package routes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	patternPrefix = keyspace.Route + "p"
	hiddenPrefix  = keyspace.Route + "h"

	maxRoutes    = 10_000
	maxPerScript = 1000 // of routes, and of domains; one commit replaces them all
)

// What a change can fail with. Nothing has changed then.
var (
	ErrInvalid  = errors.New("invalid route")
	ErrConflict = errors.New("cannot route")
	ErrNoRoute  = errors.New("no such route")
)

// Route sends the requests that match a pattern to a script. One with no script
// exempts them from less specific routes.
type Route struct {
	Pattern string `json:"-"`
	Script  string `json:"script"`
}

// Table is the set of routes. Where a method takes via, that is the Host by
// which its caller reached the server, and so one more name to leave to S3.
type Table struct {
	meta    *kvstore.Store
	domains *domains.Table
	public  hosts.Address
	stops   []func()

	changes atomic.Uint64
	loading sync.Mutex
	loaded  atomic.Pointer[index]
}

// Open returns the routes that meta holds, for the port at public.
func Open(meta *kvstore.Store, custom *domains.Table, public hosts.Address) *Table {
	t := &Table{meta: meta, domains: custom, public: public}
	for _, prefix := range []string{keyspace.Route, keyspace.Domain} {
		t.stops = append(t.stops, meta.Watch(prefix, func(string) { t.changes.Add(1) }))
	}
	t.stops = append(t.stops, meta.WatchGaps(func() { t.changes.Add(1) }))
	return t
}

// Close stops following changes.
func (t *Table) Close() error {
	for _, stop := range t.stops {
		stop()
	}
	return nil
}

// current returns an index that has every acknowledged change.
func (t *Table) current(ctx context.Context) (*index, error) {
	if err := t.meta.Sync(ctx); err != nil {
		return nil, err
	}
	if x := t.loaded.Load(); x != nil && x.changes == t.changes.Load() {
		return x, nil
	}
	t.loading.Lock()
	defer t.loading.Unlock()
	changes := t.changes.Load()
	if x := t.loaded.Load(); x != nil && x.changes == changes {
		return x, nil
	}
	x := newIndex(changes)
	if err := t.meta.Each(ctx, keyspace.Route, x.add); err != nil {
		return nil, fmt.Errorf("read the routes: %w", err)
	}
	custom, err := t.domains.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the custom domains: %w", err)
	}
	for _, d := range custom {
		x.domainsOf[d.Script] = append(x.domainsOf[d.Script], d.Host)
	}
	t.loaded.Store(x)
	return x, nil
}

// Match returns the script that a request is routed to, or "".
func (t *Table) Match(ctx context.Context, r *web.Request) (string, error) {
	x, err := t.current(ctx)
	if err != nil {
		return "", err
	}
	return x.match(r), nil
}

// Names reports whether a route to a script spells host out, without a wildcard.
func (t *Table) Names(ctx context.Context, host string) (bool, error) {
	x, err := t.current(ctx)
	return err == nil && slices.ContainsFunc(x.byHost[host], func(e entry) bool { return e.Script != "" }), err
}

// HasOwnHost reports whether a script answers at SCRIPT.fn.DOMAIN.
func (t *Table) HasOwnHost(ctx context.Context, script string) (bool, error) {
	x, err := t.current(ctx)
	return err == nil && !x.hidden[script], err
}

// List returns every route, by pattern.
func (t *Table) List(ctx context.Context) ([]Route, error) {
	x, err := t.current(ctx)
	if err != nil {
		return nil, err
	}
	list := make([]Route, 0, len(x.routes))
	for _, text := range slices.Sorted(maps.Keys(x.routes)) {
		list = append(list, x.routes[text].Route)
	}
	return list, nil
}

// Add gives a pattern to a script, in place of any that had it.
func (t *Table) Add(ctx context.Context, r Route, via string) (Route, error) {
	p, err := t.admit(r.Pattern, via)
	if err != nil {
		return r, err
	}
	x, err := t.current(ctx)
	if err != nil {
		return r, err
	}
	if _, replaces := x.routes[p.text]; !replaces && len(x.routes) >= maxRoutes {
		return r, tooMany()
	}
	r.Pattern = p.text
	var txn kvstore.Txn
	r.put(&txn)
	return r, t.meta.Commit(ctx, &txn)
}

// Remove removes a route, and returns what it was.
func (t *Table) Remove(ctx context.Context, text string) (Route, error) {
	p, err := parse(text)
	if err != nil {
		return Route{}, err
	}
	x, err := t.current(ctx)
	if err != nil {
		return Route{}, err
	}
	old, ok := x.routes[p.text]
	if !ok {
		return Route{}, fmt.Errorf("%w: %s", ErrNoRoute, p.text)
	}
	var txn kvstore.Txn
	txn.Delete(patternPrefix + p.text)
	return old.Route, t.meta.Commit(ctx, &txn)
}

// admit parses a pattern, and refuses one that matches any of the server's own names.
func (t *Table) admit(text, via string) (pattern, error) {
	p, err := parse(text)
	if err == nil && (t.public.Reserves(p.host, via) || slices.ContainsFunc(t.public.Names(via), p.covers)) {
		err = t.reserved(p.text)
	}
	return p, err
}

func (t *Table) reserved(what string) error {
	return fmt.Errorf("%w %s: it matches one of the server's own names, for S3 or under --domain %s", ErrConflict, what, t.public.Domain)
}

func tooMany() error {
	return fmt.Errorf("%w any more: a server has at most %d routes", ErrConflict, maxRoutes)
}
