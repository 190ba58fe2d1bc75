package cluster

import (
	"cmp"
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	charterKey = keyspace.Cluster + "c"

	stretchRounds = 600_000 // a secret may be a passphrase, so guesses are made costly

	shortSecretBytes = 16 // no stretching makes up for fewer
)

// charter is what the first node fixes for all.
type charter struct {
	Rounds int    `json:"rounds"`
	Secret []byte `json:"secret"` // the SHA-256 of its stretched form
}

// subscribe returns the cluster's key, if cfg has the cluster's secret. The
// first node to ask sets that.
func subscribe(ctx context.Context, cfg Config) ([]byte, error) {
	c := charter{Rounds: cmp.Or(cfg.StretchRounds, stretchRounds)}
	revision, err := load(ctx, cfg.Meta, charterKey, &c)
	if errors.Is(err, kvstore.ErrNotFound) && cfg.Edge {
		return nil, errors.New("the database holds no cluster yet: start a node without --edge first")
	} else if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return nil, fmt.Errorf("read the cluster's record: %w", err)
	}
	key, err := pbkdf2.Key(sha256.New, cfg.Secret, []byte("ledge cluster "+cfg.Store), c.Rounds, peer.KeyBytes)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(key)
	if revision != 0 {
		if subtle.ConstantTimeCompare(sum[:], c.Secret) == 0 {
			return nil, errors.New("LEDGE_CLUSTER_SECRET is not the one that the cluster was made with")
		}
		return key, nil
	}
	if len(cfg.Secret) < shortSecretBytes {
		cfg.Log.Warn("LEDGE_CLUSTER_SECRET is short enough to guess, and cannot be changed: make the cluster again with one from openssl rand -hex 32")
	}
	c.Secret = sum[:]
	var txn kvstore.Txn
	txn.IfRevision(charterKey, 0)
	if err = save(ctx, cfg.Meta, &txn, charterKey, c); errors.Is(err, kvstore.ErrConflict) {
		return subscribe(ctx, cfg) // another node was first
	}
	return key, err
}
