package clusterdrives

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const storeKey = keyspace.Drives + "s"

// The keys lie in the database beside the secrets that they encrypt.
var errNoMasterKey = errors.New("a cluster needs LEDGE_MASTER_KEY, the same on every node")

// Store is the store that a cluster holds.
type Store struct {
	drive.Identity
	Secrets *secret.Box
}

type storeRecord struct {
	drive.Identity
	Keys []drive.Key `json:"keys"` // always wrapped
}

// keeper implements secret.Keeper for a record that is yet to be saved.
type keeper struct{ record *storeRecord }

func (k keeper) Store() string     { return k.record.Store }
func (k keeper) Keys() []drive.Key { return k.record.Keys }

func (k keeper) SaveKeys(keys []drive.Key) error {
	k.record.Keys = keys
	return nil
}

// Identify returns the store in meta, and founds one if there is none. It
// refuses a node whose folders, parity or master key are not that store's.
func Identify(ctx context.Context, meta *kvstore.Store, cfg drive.Config, masterKey string) (store Store, err error) {
	if masterKey == "" {
		return store, errNoMasterKey
	}
	ours, standing, err := drive.Inspect(cfg)
	if err != nil {
		return store, err
	}
	err = update(ctx, meta, storeKey, func(r *storeRecord) (err error) {
		if err := r.admit(cfg, ours, standing); err != nil {
			return err
		}
		if r.Store == "" {
			r.Identity = ours
		}
		store.Identity = r.Identity
		store.Secrets, err = secret.Open(keeper{r}, masterKey)
		return err
	})
	return store, err
}

func (r storeRecord) admit(cfg drive.Config, ours drive.Identity, standing drive.Standing) error {
	switch {
	case r.Store == "" && standing != drive.Blank: // founding would take an empty database for an empty store
		return fmt.Errorf("%s belongs to store %s, but the database holds no store: check --metadata", cfg.DataDir, ours.Store)
	case r.Store == "" && cfg.Edge:
		return errors.New("the database holds no cluster yet: start a node without --edge first")
	case r.Store == "":
	case standing != drive.Blank && ours.Store != r.Store:
		return fmt.Errorf("%s belongs to store %s, but the database holds store %s: give this node empty folders, or the right --metadata",
			cfg.DataDir, ours.Store, r.Store)
	case cfg.Parity != drive.DefaultParity && cfg.Parity != r.Parity:
		return fmt.Errorf("the cluster was made with parity %d, which cannot be changed to %d", r.Parity, cfg.Parity)
	}
	return nil
}
