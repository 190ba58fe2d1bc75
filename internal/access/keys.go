package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const cachedKeys = 4096

// ErrNoKey means that the access key is not known.
var ErrNoKey = errors.New("no such access key")

// Keys is the set of access keys. Secrets are sealed at rest.
type Keys struct {
	meta  *kvstore.Store
	box   *secret.Box
	cache *kvstore.Cache[Key]

	unsaved atomic.Pointer[Key] // a root key that overrules the stored one
}

// record is a key as stored.
type record struct {
	User   string `json:"user"`
	Root   bool   `json:"root,omitempty"`
	Secret []byte `json:"secret"` // sealed, and bound to the record's key

	Limits  *Limits   `json:"limits,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

// Records that are not keys. No access key contains a slash.
const (
	rootPointer = keyspace.AccessKey + "/root"   // holds the root's access key
	userPrefix  = keyspace.AccessKey + "/users/" // + name, with no value
)

// NewKeys returns the keys that meta holds.
func NewKeys(meta *kvstore.Store, box *secret.Box) *Keys {
	k := &Keys{meta: meta, box: box}
	k.cache = kvstore.NewCache(meta, keyspace.AccessKey, cachedKeys, k.decode)
	return k
}

// Close stops following changes to the keys.
func (k *Keys) Close() { k.cache.Close() }

// Lookup returns the key with the given id, or ErrNoKey, also once it has expired.
func (k *Keys) Lookup(ctx context.Context, accessKey string) (Key, error) {
	root := k.unsaved.Load()
	if root != nil && root.AccessKey == accessKey {
		return *root, nil
	}
	key, err := k.stored(ctx, accessKey)
	if root != nil && key.Root || key.expired() {
		return Key{}, ErrNoKey
	}
	return key, err
}

func (k *Keys) stored(ctx context.Context, accessKey string) (Key, error) {
	if len(accessKey) > maxAccessKeyBytes || strings.Contains(accessKey, "/") {
		return Key{}, ErrNoKey
	}
	key, err := k.cache.Get(ctx, keyspace.AccessKey+accessKey)
	if errors.Is(err, kvstore.ErrNotFound) {
		return Key{}, ErrNoKey
	}
	return key, err
}

// Authenticate returns the caller who holds both halves of a key. It fails with
// ErrDenied whichever half is wrong.
func (k *Keys) Authenticate(ctx context.Context, accessKey, secretKey string) (Caller, error) {
	key, err := k.Lookup(ctx, accessKey)
	if errors.Is(err, ErrNoKey) || err == nil && !key.hasSecret(secretKey) {
		return Caller{}, ErrDenied
	}
	return key.Caller, err
}

func (k *Keys) encode(key Key) ([]byte, error) {
	return json.Marshal(record{
		User: key.User, Root: key.Root, Limits: key.Limits, Created: key.Created, Expires: key.Expires,
		Secret: k.box.Seal([]byte(key.Secret), keyspace.AccessKey+key.AccessKey),
	})
}

func (k *Keys) decode(e kvstore.Entry) (Key, error) {
	accessKey := strings.TrimPrefix(e.Key, keyspace.AccessKey)
	var r record
	if err := json.Unmarshal(e.Value, &r); err != nil {
		return Key{}, fmt.Errorf("decode access key %q: %w", accessKey, err)
	}
	plain, err := k.box.Unseal(r.Secret, e.Key)
	if err != nil {
		return Key{}, fmt.Errorf("unseal access key %q: %w", accessKey, err)
	}
	caller := Caller{User: r.User, AccessKey: accessKey, Root: r.Root, Limits: r.Limits}
	return Key{Caller: caller, Secret: string(plain), Created: r.Created, Expires: r.Expires}, nil
}
