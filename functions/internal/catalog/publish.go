package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	keptVersions = 10 // beside the live one
	maxAttempts  = 64 // each conflict means that another deploy of the name succeeded
)

// Publish stores a version and makes it the live one.
func (c *Catalog) Publish(ctx context.Context, script Script, code bundle.Bundle) error {
	if err := c.sweep(ctx, script.Deployed); err != nil {
		return fmt.Errorf("free abandoned code: %w", err)
	}
	staged, err := c.stage(ctx, script, code)
	if err == nil {
		err = c.promote(ctx, script, staged)
	}
	if err != nil && !errors.Is(err, kvstore.ErrUnknown) {
		_ = c.discard(context.WithoutCancel(ctx), staged) // or else a later sweep does
	}
	return err
}

func (c *Catalog) promote(ctx context.Context, script Script, staged staging) error {
	record, err := json.Marshal(script)
	if err != nil {
		return err
	}
	return c.update(ctx, script.Name, func(txn *kvstore.Txn, live kvstore.Entry) error {
		txn.IfExists(staged.key())
		txn.Delete(staged.key())
		txn.Put(live.Key, record)
		if live.Revision == 0 {
			return nil
		}
		txn.Put(fmt.Sprintf("%s%016x", historyOf(script.Name), live.Revision), live.Value)
		return c.trimHistory(ctx, txn, script.Name, keptVersions-1)
	})
}

// Delete removes a script and all its versions.
func (c *Catalog) Delete(ctx context.Context, name string) error {
	return c.update(ctx, name, func(txn *kvstore.Txn, live kvstore.Entry) error {
		if live.Revision == 0 {
			return noScript(name)
		}
		script, err := decode(live)
		if err != nil {
			return err
		}
		txn.Delete(live.Key)
		return errors.Join(c.dropCode(ctx, txn, script.Version), c.trimHistory(ctx, txn, name, 0))
	})
}

// update commits change unless the script's record, whose revision is zero if
// there is none, has moved on. That record guards the script's history too.
func (c *Catalog) update(ctx context.Context, name string, change func(txn *kvstore.Txn, live kvstore.Entry) error) error {
	key := keyspace.Script + name
	for attempt := 1; ; attempt++ {
		live, err := c.meta.Get(ctx, key)
		if errors.Is(err, kvstore.ErrNotFound) {
			live = kvstore.Entry{Key: key}
		} else if err != nil {
			return err
		}
		var txn kvstore.Txn
		txn.IfRevision(key, live.Revision)
		if err := change(&txn, live); err != nil {
			return err
		}
		if err := c.meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) || attempt == maxAttempts {
			return err
		}
	}
}

func historyOf(name string) string { return historyPrefix + name + "/" }

// trimHistory makes txn delete all but the newest keep of a script's earlier versions.
func (c *Catalog) trimHistory(ctx context.Context, txn *kvstore.Txn, name string, keep int) error {
	var keys, versions []string
	err := c.meta.Each(ctx, historyOf(name), func(e kvstore.Entry) error {
		script, err := decode(e)
		if err == nil {
			keys, versions = append(keys, e.Key), append(versions, script.Version)
		}
		return err
	})
	for i := 0; err == nil && i < len(keys)-keep; i++ {
		txn.Delete(keys[i])
		err = c.dropCode(ctx, txn, versions[i])
	}
	return err
}
