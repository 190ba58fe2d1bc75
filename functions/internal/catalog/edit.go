package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const maxAttempts = 64 // each conflict means that another change to the script succeeded

// edit is one attempt to change a script.
type edit struct {
	*history
	txn    kvstore.Txn
	script *Script // nil if there is none, or to delete it
}

// update commits what change does, and calls it again if another change got in first.
func (c *Catalog) update(ctx context.Context, name string, change func(*edit) error) error {
	for attempt := 1; ; attempt++ {
		h, err := c.history(ctx, name)
		if err != nil {
			return err
		}
		e := &edit{history: h}
		if err = c.plan(ctx, name, e, change); err == nil {
			err = c.meta.Commit(ctx, &e.txn)
		}
		if err == nil {
			return nil
		}
		// A refusal may rest on records that were read after such a change.
		now, _ := c.history(ctx, name)
		if now == nil || now.revision == h.revision || errors.Is(err, kvstore.ErrUnknown) || attempt == maxAttempts {
			return err
		}
	}
}

func (c *Catalog) plan(ctx context.Context, name string, e *edit, change func(*edit) error) error {
	e.txn.IfRevision(historyPrefix+name, e.revision)
	if e.revision != 0 {
		live, err := c.Live(ctx, name)
		if err != nil {
			return err
		}
		e.script = new(*live)
	}
	if err := change(e); err != nil {
		return err
	}
	if e.script == nil {
		e.txn.Delete(keyspace.Script + name)
		e.txn.Delete(historyPrefix + name)
		e.txn.Delete(cronsPrefix + name)
		return c.free(ctx, &e.txn, name, e.Versions, nil)
	}
	dropped := e.trim()
	return errors.Join(put(&e.txn, keyspace.Script+name, e.script), put(&e.txn, historyPrefix+name, e.history),
		c.free(ctx, &e.txn, name, dropped, e.Versions))
}

// free makes txn delete versions, with whatever those that stay do not share.
func (c *Catalog) free(ctx context.Context, txn *kvstore.Txn, name string, dropped, staying []kept) error {
	for i, k := range dropped {
		txn.Delete(versionPrefix + k.Version)
		if k.AssetsID != "" {
			c.assets.Review(txn, name)
		}
		shares := func(other kept) bool { return other.CodeID == k.CodeID }
		if k.CodeID == "" || slices.ContainsFunc(staying, shares) || slices.ContainsFunc(dropped[:i], shares) {
			continue
		}
		if err := c.dropCode(ctx, txn, k.CodeID); err != nil {
			return err
		}
	}
	return nil
}

// activate makes release the live version, if it fits the classes that m leaves.
func (e *edit) activate(release Release, d Deployment, m settings.Migrations) error {
	if e.script == nil {
		e.script = new(Script)
	}
	classes, err := e.script.Migrate(m)
	if err != nil {
		return err
	}
	if !slices.Equal(classes.Names(), release.ClassNames) {
		return ErrMigrated
	}
	e.setClasses(release.Name, classes)
	d.Version = release.Version
	e.script.Release, e.script.Deployed = release, d.Created
	e.Deployments = slices.Insert(e.Deployments, 0, d)
	return nil
}
