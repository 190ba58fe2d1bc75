package events

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// seedKey holds, sealed, what every rule's secret is derived from. So a rule
// that comes through S3's XML, which has no place for a secret, has one too.
const seedKey = keyspace.Event + "k"

// Secret returns what a rule's webhooks are signed with, as Standard Webhooks spells it.
func (s *Service) Secret(ctx context.Context, q outbox.Queue) (string, error) {
	key, err := s.signingKey(ctx, q)
	return "whsec_" + base64.StdEncoding.EncodeToString(key), err
}

func (s *Service) signingKey(ctx context.Context, q outbox.Queue) ([]byte, error) {
	seed, err := s.seed(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the key that signs webhooks: %w", err)
	}
	return mac(seed, fmt.Appendf(nil, "%d/%s", q.Bucket, q.Rule)), nil
}

func (s *Service) seed(ctx context.Context) ([]byte, error) {
	entry, err := s.Meta.Get(ctx, seedKey)
	if errors.Is(err, kvstore.ErrNotFound) {
		var txn kvstore.Txn
		txn.IfRevision(seedKey, 0)
		txn.Put(seedKey, s.Secrets.Seal([]byte(rand.Text()), seedKey))
		if err = s.Meta.Commit(ctx, &txn); err == nil || errors.Is(err, kvstore.ErrConflict) {
			entry, err = s.Meta.Get(ctx, seedKey)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Secrets.Unseal(entry.Value, seedKey)
}

func sign(key []byte, id, timestamp string, body []byte) string {
	return "v1," + base64.StdEncoding.EncodeToString(mac(key, fmt.Appendf(nil, "%s.%s.%s", id, timestamp, body)))
}

func mac(key, text []byte) []byte {
	h := hmac.New(sha256.New, key)
	h.Write(text)
	return h.Sum(nil)
}
