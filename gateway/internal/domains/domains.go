// Package domains keeps the host names that root has assigned to sites and scripts.
package domains

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const maxDomains = 10_000

// What a change or a lookup can fail with.
var (
	ErrNoDomain = errors.New("no such domain")
	ErrTaken    = errors.New("the domain is taken")
	ErrTooMany  = fmt.Errorf("a server has at most %d custom domains", maxDomains)
)

// Domain is a host name and what it serves: a bucket or a script.
type Domain struct {
	Host   string `json:"-"`
	Bucket string `json:"bucket,omitempty"`
	Owner  string `json:"owner,omitempty"` // so that whoever takes a deleted bucket's name does not get its domain
	Script string `json:"script,omitempty"`

	revision kvstore.Revision
}

// Table is the set of domains. Hosts are given in lower case, without a port.
type Table struct {
	meta  *kvstore.Store
	blobs *blobstore.Store
	cache *kvstore.Cache[Domain]
	named *names
}

// Open returns the domains that meta holds.
func Open(ctx context.Context, meta *kvstore.Store, blobs *blobstore.Store) (*Table, error) {
	t := &Table{meta: meta, blobs: blobs, cache: kvstore.NewCache(meta, keyspace.Domain, maxDomains, decode), named: watchNames(meta)}
	if err := t.named.catchUp(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Close stops following changes.
func (t *Table) Close() error {
	t.named.close()
	t.cache.Close()
	return nil
}

// Resolve returns what host serves. It fails with ErrNoDomain, or with
// blobstore.ErrNoBucket if that is a bucket which is gone.
func (t *Table) Resolve(ctx context.Context, host string) (Domain, error) {
	d, err := t.get(ctx, host)
	if err != nil || d.Script != "" {
		return d, err
	}
	b, err := t.blobs.Bucket(ctx, d.Bucket)
	if err == nil && b.Owner != d.Owner {
		err = blobstore.ErrNoBucket
	}
	return d, err
}

func (t *Table) get(ctx context.Context, host string) (Domain, error) {
	if named, err := t.named.has(ctx, host); !named {
		return Domain{}, cmp.Or(err, ErrNoDomain)
	}
	d, err := t.cache.Get(ctx, keyspace.Domain+host)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = ErrNoDomain
	}
	return d, err
}

// List returns every domain, by host.
func (t *Table) List(ctx context.Context) (list []Domain, err error) {
	err = t.meta.Each(ctx, keyspace.Domain, func(e kvstore.Entry) error {
		d, err := decode(e)
		list = append(list, d)
		return err
	})
	return list, err
}

// Assign makes d.Host serve what d says, in place of what it served before.
func (t *Table) Assign(ctx context.Context, d Domain) error {
	others := 0
	err := t.meta.Each(ctx, keyspace.Domain, func(e kvstore.Entry) error {
		if e.Key != keyspace.Domain+d.Host {
			others++
		}
		return nil
	})
	if err != nil {
		return err
	}
	if others >= maxDomains {
		return ErrTooMany
	}
	var txn kvstore.Txn
	d.put(&txn)
	return t.meta.Commit(ctx, &txn)
}

// Replace adds to txn the steps that make hosts the only domains of a script.
// A host that serves anything else is ErrTaken.
func (t *Table) Replace(ctx context.Context, txn *kvstore.Txn, script string, hosts []string) error {
	all, err := t.List(ctx)
	if err != nil {
		return err
	}
	known, total := make(map[string]Domain, len(all)), len(all)+len(hosts)
	for _, d := range all {
		if known[d.Host] = d; d.Script == script {
			txn.IfRevision(keyspace.Domain+d.Host, d.revision)
			txn.Delete(keyspace.Domain + d.Host)
			total--
		}
	}
	if total > maxDomains && len(hosts) > 0 {
		return ErrTooMany
	}
	for _, host := range hosts {
		old, ok := known[host]
		if ok && old.Script != script {
			return fmt.Errorf("%w: %s serves %s; free it with `ledge domain remove`", ErrTaken, host, old.Bucket+old.Script)
		}
		txn.IfRevision(keyspace.Domain+host, old.revision)
		Domain{Host: host, Script: script}.put(txn)
	}
	return nil
}

// Remove gives a host back to S3, and returns what it served.
func (t *Table) Remove(ctx context.Context, host string) (Domain, error) {
	d, err := t.get(ctx, host)
	if err != nil {
		return d, err
	}
	var txn kvstore.Txn
	txn.Delete(keyspace.Domain + host)
	return d, t.meta.Commit(ctx, &txn)
}

func (d Domain) put(txn *kvstore.Txn) {
	value, _ := json.Marshal(d) // of strings, which cannot fail
	txn.Put(keyspace.Domain+d.Host, value)
}

func decode(e kvstore.Entry) (Domain, error) {
	d := Domain{Host: strings.TrimPrefix(e.Key, keyspace.Domain), revision: e.Revision}
	if err := json.Unmarshal(e.Value, &d); err != nil {
		return d, fmt.Errorf("decode domain %q: %w", d.Host, err)
	}
	return d, nil
}
