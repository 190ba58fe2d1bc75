// Package hyperdrive pools connections to PostgreSQL databases for scripts.
//
// A script's driver talks to a session here as if it were the database, and is
// asked for no password. The session borrows a connection that is already signed
// in, for one transaction at a time. A connection is reset before it serves
// another session, and a session's prepared statements follow it about.
package hyperdrive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	maxConfigs = 100

	configPrefix = keyspace.Hyperdrive + "c" // + id
	namePrefix   = keyspace.Hyperdrive + "n" // + name: holds the id
)

var (
	// ErrNotFound means that no config has that id or name.
	ErrNotFound = errors.New("no such Hyperdrive config")

	// ErrInvalid wraps the reason why a config was refused.
	ErrInvalid = errors.New("invalid Hyperdrive config")
)

func invalid(err error) error { return fmt.Errorf("%w: %w", ErrInvalid, err) }

// record is a Config as it is stored.
type record struct {
	Config
	Sealed []byte `json:"sealed"` // the password

	revision kvstore.Revision
}

// Pools keeps the configs, and a pool for each that is in use.
type Pools struct {
	meta     *kvstore.Store
	secrets  *secret.Box
	loanTime time.Duration
	unwatch  func() // a change that the feed misses is found by the next Connect

	mu    sync.Mutex
	pools map[string]*pool // nil once closed
}

// New returns the pools of the configs in meta.
func New(meta *kvstore.Store, secrets *secret.Box) *Pools {
	p := &Pools{meta: meta, secrets: secrets, loanTime: maxLoan, pools: map[string]*pool{}}
	p.unwatch = meta.Watch(configPrefix, func(key string) { p.retire(strings.TrimPrefix(key, configPrefix)) })
	return p
}

// Close ends every session and connection.
func (p *Pools) Close() {
	p.unwatch()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, pool := range p.pools {
		pool.close()
	}
	p.pools = nil
}

// Create stores a config once it has been seen to sign in. Its ID may be empty.
func (p *Pools) Create(ctx context.Context, c Config) (Config, error) {
	all, err := p.List(ctx)
	if err != nil {
		return Config{}, err
	}
	if len(all) >= maxConfigs {
		return Config{}, invalid(fmt.Errorf("there may be at most %d", maxConfigs))
	}
	c.ID, c.Created = cmp.Or(c.ID, strings.ReplaceAll(uuid.NewString(), "-", "")), time.Now().UTC()
	return p.save(ctx, c, record{})
}

// Update is Create for what change makes of an existing config.
func (p *Pools) Update(ctx context.Context, id string, change func(*Config) error) (Config, error) {
	old, err := p.find(ctx, id)
	if err != nil {
		return Config{}, err
	}
	c, err := p.unseal(old)
	if err == nil {
		err = change(&c)
	}
	if err != nil {
		return Config{}, err
	}
	c.ID, c.Created = old.ID, old.Created
	return p.save(ctx, c, old)
}

func (p *Pools) save(ctx context.Context, c Config, old record) (Config, error) {
	if p.secrets == nil {
		return Config{}, errors.New("this server has no key for secrets")
	}
	if err := c.settle(); err != nil {
		return Config{}, invalid(err)
	}
	if err := try(ctx, &c); err != nil {
		return Config{}, invalid(err)
	}
	r := record{Config: c, Sealed: p.secrets.Seal([]byte(c.Origin.Password), configPrefix+c.ID)}
	r.Origin.Password = ""
	value, err := json.Marshal(r)
	if err != nil {
		return Config{}, err
	}
	var txn kvstore.Txn
	txn.IfRevision(configPrefix+c.ID, old.revision)
	txn.Put(configPrefix+c.ID, value)
	if c.Name != old.Name {
		txn.IfRevision(namePrefix+c.Name, 0)
		txn.Put(namePrefix+c.Name, []byte(c.ID))
		if old.Name != "" {
			txn.Delete(namePrefix + old.Name)
		}
	}
	if err = p.meta.Commit(ctx, &txn); errors.Is(err, kvstore.ErrConflict) {
		err = invalid(fmt.Errorf("the name %.70q or the id %q is taken", c.Name, c.ID))
	}
	return r.Config, err
}

// Get returns a config by its id or name, without its password.
func (p *Pools) Get(ctx context.Context, id string) (Config, error) {
	r, err := p.find(ctx, id)
	return r.Config, err
}

// List returns every config in order of name.
func (p *Pools) List(ctx context.Context) ([]Config, error) {
	all := []Config{}
	err := p.meta.Each(ctx, configPrefix, func(e kvstore.Entry) error {
		r, err := decode(e)
		all = append(all, r.Config)
		return err
	})
	slices.SortFunc(all, func(a, b Config) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// Delete removes a config, and closes its connections.
func (p *Pools) Delete(ctx context.Context, id string) (Config, error) {
	r, err := p.find(ctx, id)
	if err != nil {
		return Config{}, err
	}
	var txn kvstore.Txn
	txn.IfRevision(configPrefix+r.ID, r.revision)
	txn.Delete(configPrefix + r.ID)
	txn.Delete(namePrefix + r.Name)
	return r.Config, p.meta.Commit(ctx, &txn)
}

func (p *Pools) find(ctx context.Context, id string) (record, error) {
	if len(id) > maxFieldBytes {
		return record{}, fmt.Errorf("%w: %.70q", ErrNotFound, id)
	}
	entry, err := p.meta.Get(ctx, configPrefix+id)
	if errors.Is(err, kvstore.ErrNotFound) {
		if entry, err = p.meta.Get(ctx, namePrefix+id); err == nil {
			entry, err = p.meta.Get(ctx, configPrefix+string(entry.Value))
		}
	}
	if errors.Is(err, kvstore.ErrNotFound) {
		err = fmt.Errorf("%w: %.70q", ErrNotFound, id)
	}
	if err != nil {
		return record{}, err
	}
	return decode(entry)
}

func decode(e kvstore.Entry) (record, error) {
	r := record{revision: e.Revision}
	if err := json.Unmarshal(e.Value, &r); err != nil {
		return r, fmt.Errorf("decode Hyperdrive record %q: %w", e.Key, err)
	}
	return r, nil
}

func (p *Pools) unseal(r record) (Config, error) {
	password, err := p.secrets.Unseal(r.Sealed, configPrefix+r.ID)
	r.Origin.Password = string(password)
	return r.Config, err
}

// Connect returns a connection that speaks PostgreSQL's protocol, without TLS,
// and leads to the database of a config whatever user and database it names.
func (p *Pools) Connect(ctx context.Context, id string) (net.Conn, error) {
	r, err := p.find(ctx, id)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pools == nil {
		return nil, errClosed
	}
	current := p.pools[r.ID]
	if current == nil || current.revision < r.revision {
		c, err := p.unseal(r)
		if err != nil {
			return nil, err
		}
		next, err := newPool(&c, r.revision, p.loanTime)
		if err != nil {
			return nil, err
		}
		if current != nil {
			current.close()
		}
		current, p.pools[r.ID] = next, next
	}
	return current.open(), nil
}

func (p *Pools) retire(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if old := p.pools[id]; old != nil {
		old.close()
		delete(p.pools, id)
	}
}
