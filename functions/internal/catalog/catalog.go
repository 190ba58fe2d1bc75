// Package catalog stores deployed scripts in the metadata store.
//
// A script is a history of versions, and a record under its name that repeats
// the live one, so that a request costs one cached read. Every change to a
// script is one commit, conditional on its history.
//
// Code is kept in chunks, which may take several transactions, each conditional
// on a staging record. The commit that adds the version deletes that record and
// frees what is no longer kept. So a crash leaves either version whole, and any
// chunk that no version names has a staging record, by which a later deploy frees it.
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

// The ids of code are in lower case, so these cannot collide with chunks.
const (
	cronsPrefix   = keyspace.ScriptCode + "C" // + name
	historyPrefix = keyspace.ScriptCode + "H" // + name
	stagingPrefix = keyspace.ScriptCode + "S" // + the code's id
	tickKey       = keyspace.ScriptCode + "T"
	versionPrefix = keyspace.ScriptCode + "V" // + version
)

// Note is what the author of a version or a deployment says about it.
type Note struct {
	Message string `json:"message,omitempty"`
	Tag     string `json:"tag,omitempty"`
}

// Release is one version of a script. It never changes.
type Release struct {
	Name    string    `json:"name"`
	Version string    `json:"version"` // a UUID
	Number  int       `json:"number"`  // counts the script's versions from 1
	Created time.Time `json:"created"`
	Note

	// Versions that differ only in their settings share these. Either may be empty.
	CodeID   string `json:"code,omitempty"`
	AssetsID string `json:"assets,omitempty"`

	Size int `json:"size"` // of the bundled code, in bytes
	settings.Settings

	// ClassNames lists, in order, the classes that have Durable Objects while it is live.
	ClassNames []string `json:"classes,omitempty"`
}

// Script is a script as it runs now.
type Script struct {
	Release
	Deployed time.Time `json:"deployed"` // when the release last went live
	Crons    []string  `json:"crons,omitempty"`
	settings.Classes
}

// Assets keeps the static files that versions name.
type Assets interface {
	// Hold makes txn fail unless a script's assets of that id are still there.
	Hold(txn *kvstore.Txn, script, id string)

	// Review makes txn note that some of a script's assets may have become unused.
	Review(txn *kvstore.Txn, script string)
}

// Catalog is the set of deployed scripts.
type Catalog struct {
	meta   *kvstore.Store
	assets Assets
	live   *kvstore.Cache[*Script]
	homes  *kvstore.Cache[string] // the script of each namespace of Durable Objects
}

// New returns the catalog kept in meta.
func New(meta *kvstore.Store, assets Assets) *Catalog {
	return &Catalog{
		meta: meta, assets: assets,
		live:  kvstore.NewCache(meta, keyspace.Script, cachedScripts, decode[Script]),
		homes: kvstore.NewCache(meta, keyspace.Class, cachedScripts, func(e kvstore.Entry) (string, error) { return string(e.Value), nil }),
	}
}

// Close stops following the change feed.
func (c *Catalog) Close() {
	c.live.Close()
	c.homes.Close()
}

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
		script, err := decode[Script](e)
		if err == nil {
			scripts = append(scripts, *script)
		}
		return err
	})
	return scripts, err
}

func decode[T any](e kvstore.Entry) (*T, error) {
	record := new(T)
	if err := json.Unmarshal(e.Value, record); err != nil {
		return nil, fmt.Errorf("decode script record %q: %w", e.Key, err)
	}
	return record, nil
}

func put(txn *kvstore.Txn, key string, record any) error {
	value, err := json.Marshal(record)
	txn.Put(key, value)
	return err
}

func noScript(name string) error { return fmt.Errorf("%w: %.70q", invoke.ErrNoScript, name) }
