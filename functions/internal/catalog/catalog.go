// Package catalog stores deployed scripts in the metadata store.
//
// A script is a record under its name that points to a version, whose code is
// kept in chunks. The chunks may take several transactions, each conditional on
// a staging record. One more deletes that record, moves the pointer, files the
// old version in the script's history and frees the oldest. So a crash leaves
// either version whole, and any chunk that no version names has a staging
// record, by which a later deploy frees it.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const cachedScripts = 4096

// Versions are in lower case, so these cannot collide with chunks.
const (
	historyPrefix = keyspace.ScriptCode + "H" // + name + "/" + the revision at which it went live
	stagingPrefix = keyspace.ScriptCode + "S" // + version
)

// Script describes one version of a script.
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

func decode(e kvstore.Entry) (*Script, error) {
	script := new(Script)
	if err := json.Unmarshal(e.Value, script); err != nil {
		return nil, fmt.Errorf("decode script record %q: %w", e.Key, err)
	}
	return script, nil
}

func noScript(name string) error { return fmt.Errorf("%w: %.70q", invoke.ErrNoScript, name) }
