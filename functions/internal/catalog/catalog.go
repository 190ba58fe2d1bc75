// Package catalog stores deployed scripts in the metadata store.
//
// A script is a record under its name that points to a version, whose code is
// kept in chunks. One transaction writes the new chunks, moves the pointer and
// deletes the old chunks, so a crash leaves either version whole and no garbage.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	chunkBytes    = 512 << 10
	cachedScripts = 4096
	maxAttempts   = 64 // each conflict means that another deploy of the name succeeded

	_ = uint(kvstore.MaxValueBytes - chunkBytes)
	_ = uint(kvstore.MaxTxnBytes - limits.CodeBytes - limits.SourceMapBytes - chunkBytes)
)

// ErrNoCode means that a version's code is gone, as it is once it is replaced.
var ErrNoCode = errors.New("the version's code is not in the store")

// Script describes the live version of a script.
type Script struct {
	Name     string    `json:"name"`
	Version  string    `json:"version"`
	Deployed time.Time `json:"deployed"`
	Size     int       `json:"size"` // of the bundled code, in bytes
	settings.Settings
}

// Catalog is the set of deployed scripts.
type Catalog struct {
	meta *kvstore.Store
	live *kvstore.Cache[*Script]
}

// New returns the catalog kept in meta.
func New(meta *kvstore.Store) *Catalog {
	return &Catalog{meta: meta, live: kvstore.NewCache(meta, keyspace.Script, cachedScripts, decode)}
}

// Close stops following the change feed.
func (c *Catalog) Close() { c.live.Close() }

// Live returns a script's current record, which is shared and never stale.
func (c *Catalog) Live(ctx context.Context, name string) (*Script, error) {
	if len(name) > limits.NameBytes {
		return nil, noScript(name)
	}
	script, err := c.live.Get(ctx, keyspace.Script+name)
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, noScript(name)
	}
	return script, err
}

// List returns every script in order of name.
func (c *Catalog) List(ctx context.Context) ([]Script, error) {
	scripts := []Script{}
	err := c.meta.Each(ctx, keyspace.Script, func(e kvstore.Entry) error {
		script, err := decode(e)
		if err == nil {
			scripts = append(scripts, *script)
		}
		return err
	})
	return scripts, err
}

// Code reads a version's bundle.
func (c *Catalog) Code(ctx context.Context, script *Script) (bundle.Bundle, error) {
	var data []byte
	err := c.meta.Each(ctx, keyspace.ScriptCode+script.Version, func(e kvstore.Entry) error {
		data = append(data, e.Value...)
		return nil
	})
	if err == nil && len(data) < script.Size {
		err = ErrNoCode
	}
	if err != nil {
		return bundle.Bundle{}, fmt.Errorf("read script %s: %w", script.Name, err)
	}
	return bundle.Bundle{Code: string(data[:script.Size]), SourceMap: string(data[script.Size:])}, nil
}

// Publish stores a version and makes it the live one.
func (c *Catalog) Publish(ctx context.Context, script Script, code bundle.Bundle) error {
	record, err := json.Marshal(script)
	if err != nil {
		return err
	}
	chunks := slices.Collect(slices.Chunk([]byte(code.Code+code.SourceMap), chunkBytes))
	return c.replace(ctx, script.Name, func(txn *kvstore.Txn, _ bool) error {
		for i, chunk := range chunks {
			txn.Put(fmt.Sprintf("%s%s%04x", keyspace.ScriptCode, script.Version, i), chunk)
		}
		txn.Put(keyspace.Script+script.Name, record)
		return nil
	})
}

// Delete removes a script and its code.
func (c *Catalog) Delete(ctx context.Context, name string) error {
	return c.replace(ctx, name, func(txn *kvstore.Txn, exists bool) error {
		if !exists {
			return noScript(name)
		}
		txn.Delete(keyspace.Script + name)
		return nil
	})
}

// replace commits change together with the removal of the live version's code.
func (c *Catalog) replace(ctx context.Context, name string, change func(txn *kvstore.Txn, exists bool) error) error {
	for attempt := 1; ; attempt++ {
		var txn kvstore.Txn
		exists, err := c.dropCode(ctx, &txn, name)
		if err != nil {
			return err
		}
		if err := change(&txn, exists); err != nil {
			return err
		}
		if err := c.meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) || attempt == maxAttempts {
			return err
		}
	}
}

// dropCode makes txn delete the live version's chunks, if it is still live.
func (c *Catalog) dropCode(ctx context.Context, txn *kvstore.Txn, name string) (exists bool, err error) {
	key := keyspace.Script + name
	entry, err := c.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		txn.IfRevision(key, 0)
		return false, nil
	}
	if err != nil {
		return false, err
	}
	old, err := decode(entry)
	if err != nil {
		return false, err
	}
	txn.IfRevision(key, entry.Revision)
	return true, c.meta.Each(ctx, keyspace.ScriptCode+old.Version, func(chunk kvstore.Entry) error {
		txn.Delete(chunk.Key)
		return nil
	})
}

func decode(e kvstore.Entry) (*Script, error) {
	script := new(Script)
	if err := json.Unmarshal(e.Value, script); err != nil {
		return nil, fmt.Errorf("decode script record %q: %w", e.Key, err)
	}
	return script, nil
}

func noScript(name string) error { return fmt.Errorf("%w: %.70q", invoke.ErrNoScript, name) }
