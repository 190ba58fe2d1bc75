package routes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/kvstore"
)

// Of returns the addresses of a script.
func (t *Table) Of(ctx context.Context, script string) (adminapi.Routing, error) {
	x, err := t.current(ctx)
	if err != nil {
		return adminapi.Routing{}, err
	}
	return adminapi.Routing{Routes: slices.Clone(x.patternsOf[script]), Domains: slices.Clone(x.domainsOf[script]), OwnHost: new(!x.hidden[script])}, nil
}

// Check reports why Set would fail.
func (t *Table) Check(ctx context.Context, script string, want adminapi.Routing, via string) error {
	_, err := t.plan(ctx, script, want, via)
	return err
}

// Set replaces, in one commit, the parts of a script's addresses that want has.
// It takes nothing from another script or from a site.
func (t *Table) Set(ctx context.Context, script string, want adminapi.Routing, via string) error {
	if want.Routes == nil && want.Domains == nil && want.OwnHost == nil {
		return nil
	}
	for {
		txn, err := t.plan(ctx, script, want, via)
		if err == nil {
			err = t.meta.Commit(ctx, txn)
		}
		if !errors.Is(err, kvstore.ErrConflict) {
			return err
		}
	}
}

// Forget removes all that is kept for a script.
func (t *Table) Forget(ctx context.Context, script string) error {
	return t.Set(ctx, script, adminapi.Routing{Routes: []string{}, Domains: []string{}, OwnHost: new(true)}, "")
}

func (t *Table) plan(ctx context.Context, script string, want adminapi.Routing, via string) (txn *kvstore.Txn, err error) {
	if max(len(want.Routes), len(want.Domains)) > maxPerScript {
		return nil, fmt.Errorf("%w list: a deploy gives at most %d routes and as many domains", ErrInvalid, maxPerScript)
	}
	txn = new(kvstore.Txn)
	switch {
	case want.OwnHost == nil:
	case *want.OwnHost:
		txn.Delete(hiddenPrefix + script)
	default:
		txn.Put(hiddenPrefix+script, nil)
	}
	if want.Routes != nil {
		err = t.planRoutes(ctx, txn, script, want.Routes, via)
	}
	if err == nil && want.Domains != nil {
		err = t.planDomains(ctx, txn, script, want.Domains, via)
	}
	return txn, err
}

func (t *Table) planRoutes(ctx context.Context, txn *kvstore.Txn, script string, patterns []string, via string) error {
	x, err := t.current(ctx)
	if err != nil {
		return err
	}
	for _, text := range x.patternsOf[script] {
		txn.IfRevision(patternPrefix+text, x.routes[text].revision)
		txn.Delete(patternPrefix + text)
	}
	total := len(x.routes) - len(x.patternsOf[script]) + len(patterns)
	if total > maxRoutes && len(patterns) > 0 {
		return tooMany()
	}
	for _, text := range patterns {
		p, err := t.admit(text, via)
		if err != nil {
			return err
		}
		old := x.routes[p.text]
		if old.Script != "" && old.Script != script {
			return fmt.Errorf("%w %s: it is a route of the script %s", ErrConflict, p.text, old.Script)
		}
		txn.IfRevision(patternPrefix+p.text, old.revision)
		Route{Pattern: p.text, Script: script}.put(txn)
	}
	return nil
}

func (t *Table) planDomains(ctx context.Context, txn *kvstore.Txn, script string, names []string, via string) error {
	checked := make([]string, len(names))
	for i, name := range names {
		host, err := hosts.ParseDomain(name)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		if checked[i] = string(host); t.public.Reserves(checked[i], via) {
			return t.reserved(checked[i])
		}
	}
	err := t.domains.Replace(ctx, txn, script, checked)
	if errors.Is(err, domains.ErrTaken) || errors.Is(err, domains.ErrTooMany) {
		err = fmt.Errorf("%w to %s: %w", ErrConflict, script, err)
	}
	return err
}

func (r Route) put(txn *kvstore.Txn) {
	value, _ := json.Marshal(r) // of a string, which cannot fail
	txn.Put(patternPrefix+r.Pattern, value)
}
