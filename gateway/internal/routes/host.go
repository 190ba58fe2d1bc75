package routes

import (
	"context"
	"slices"
)

// Names reports whether a route to a script spells host out, without a wildcard.
func (t *Table) Names(ctx context.Context, host string) (bool, error) {
	x, err := t.current(ctx)
	return err == nil && slices.ContainsFunc(x.byHost[host], func(e entry) bool { return e.Script != "" }), err
}
