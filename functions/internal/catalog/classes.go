package catalog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

var (
	// ErrNoClass means that no script has, or still has, such Durable Objects.
	ErrNoClass = errors.New("no such Durable Object class")

	// ErrMigrated means that a version is from the other side of a migration.
	ErrMigrated = errors.New("the script's Durable Object classes have changed since that version")
)

// Class is a namespace of Durable Objects, and whose code they run.
type Class struct {
	ID     uint64
	Script string
	Name   string

	Live *Script // as it was when the class had that name
}

// classKey holds the name of a namespace's script.
func classKey(id uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(keyspace.Class), id))
}

// Class finds a script's class, which may since have been renamed. It costs one cached read.
func (c *Catalog) Class(ctx context.Context, script, name string) (Class, error) {
	live, err := c.Live(ctx, script)
	if err != nil && !errors.Is(err, invoke.ErrNoScript) {
		return Class{}, err
	}
	if err == nil {
		if ns, ok := live.Find(name); ok {
			return Class{ID: ns.ID, Script: script, Name: ns.Class, Live: live}, nil
		}
	}
	return Class{}, fmt.Errorf("%w: %.70q of the script %.70q", ErrNoClass, name, script)
}

// ClassByID finds the class of a namespace. It costs two cached reads.
func (c *Catalog) ClassByID(ctx context.Context, id uint64) (Class, error) {
	var live *Script
	script, err := c.homes.Get(ctx, classKey(id))
	if err == nil {
		live, err = c.Live(ctx, script)
	}
	switch {
	case err == nil:
		if i := slices.IndexFunc(live.Namespaces, hasID(id)); i >= 0 {
			return Class{ID: id, Script: live.Name, Name: live.Namespaces[i].Class, Live: live}, nil
		}
	case !errors.Is(err, kvstore.ErrNotFound) && !errors.Is(err, invoke.ErrNoScript):
		return Class{}, err
	}
	return Class{}, fmt.Errorf("%w: namespace %016x", ErrNoClass, id)
}

func hasID(id uint64) func(settings.Namespace) bool {
	return func(ns settings.Namespace) bool { return ns.ID == id }
}

// setClasses gives the new namespaces their ids, and drops those that next lacks.
func (e *edit) setClasses(name string, next settings.Classes) {
	for _, ns := range e.script.Namespaces {
		if !slices.ContainsFunc(next.Namespaces, hasID(ns.ID)) {
			e.txn.Delete(classKey(ns.ID))
			pages.Drop(&e.txn, ns.ID)
		}
	}
	for i := range next.Namespaces {
		if ns := &next.Namespaces[i]; ns.ID == 0 {
			ns.ID = rand.Uint64() | 1
			e.txn.IfRevision(classKey(ns.ID), 0)
			e.txn.Put(classKey(ns.ID), []byte(name))
		}
	}
	e.script.Classes = next
}
