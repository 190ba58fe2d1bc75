package access

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const cachedKeys = 4096

// ErrNoKey means that the access key is not known.
var ErrNoKey = errors.New("no such access key")

// ErrUnsaved means that a new root key is in force, but only in this process.
var ErrUnsaved = errors.New("the root key is not stored yet")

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
}

// rootPointer names the root's access key. No access key contains a slash.
const rootPointer = keyspace.AccessKey + "/root"

// NewKeys returns the keys that meta holds.
func NewKeys(meta *kvstore.Store, box *secret.Box) *Keys {
	k := &Keys{meta: meta, box: box}
	k.cache = kvstore.NewCache(meta, keyspace.AccessKey, cachedKeys, k.decode)
	return k
}

// Close stops following changes to the keys.
func (k *Keys) Close() { k.cache.Close() }

// Lookup returns the key with the given id, or ErrNoKey.
func (k *Keys) Lookup(ctx context.Context, accessKey string) (Key, error) {
	root := k.unsaved.Load()
	if root != nil && root.AccessKey == accessKey {
		return *root, nil
	}
	key, err := k.stored(ctx, accessKey)
	if root != nil && key.Root {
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

// EnsureRoot returns the root key. A given key replaces the stored one. With
// both halves empty, the stored key stays, or a random one is made and kept.
// Nothing is written unless the key changes, so a read-only store still starts.
// If a new key cannot be written, it is returned with ErrUnsaved.
func (k *Keys) EnsureRoot(ctx context.Context, accessKey, secretKey string) (Key, error) {
	given := accessKey != "" || secretKey != ""
	if !given {
		accessKey, secretKey = rand.Text()[:20], (rand.Text() + rand.Text())[:40]
	}
	want := Key{Caller: Caller{User: RootUser, AccessKey: accessKey, Root: true}, Secret: secretKey}
	if err := CheckKey(accessKey, secretKey); err != nil {
		return Key{}, fmt.Errorf("root key: %w", err)
	}
	current, revision, err := k.root(ctx)
	if err != nil {
		return Key{}, fmt.Errorf("read the root key: %w", err)
	}
	if revision != 0 && (!given || current == want) {
		k.unsaved.Store(nil)
		return current, nil
	}
	switch err := k.replaceRoot(ctx, current, revision, want); {
	case errors.Is(err, kvstore.ErrReadOnly), errors.Is(err, kvstore.ErrNoSpace):
		k.unsaved.Store(&want)
		return want, fmt.Errorf("%w: %w", ErrUnsaved, err)
	case err != nil:
		return Key{}, fmt.Errorf("store the root key: %w", err)
	}
	k.unsaved.Store(nil)
	return want, nil
}

// root returns the root key and its pointer's revision, which is 0 if there is none.
func (k *Keys) root(ctx context.Context) (Key, kvstore.Revision, error) {
	pointer, err := k.meta.Get(ctx, rootPointer)
	if errors.Is(err, kvstore.ErrNotFound) {
		return Key{}, 0, nil
	}
	if err != nil {
		return Key{}, 0, err
	}
	key, err := k.stored(ctx, string(pointer.Value))
	return key, pointer.Revision, err
}

func (k *Keys) replaceRoot(ctx context.Context, old Key, revision kvstore.Revision, key Key) error {
	name := keyspace.AccessKey + key.AccessKey
	value, err := json.Marshal(record{User: key.User, Root: key.Root, Secret: k.box.Seal([]byte(key.Secret), name)})
	if err != nil {
		return err
	}
	var txn kvstore.Txn
	txn.IfRevision(rootPointer, revision)
	if old.AccessKey != key.AccessKey {
		txn.IfRevision(name, 0) // never take over another user's key
		if revision != 0 {
			txn.Delete(keyspace.AccessKey + old.AccessKey)
		}
	}
	txn.Put(name, value)
	txn.Put(rootPointer, []byte(key.AccessKey))
	return k.meta.Commit(ctx, &txn)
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
	return Key{Caller: Caller{User: r.User, AccessKey: accessKey, Root: r.Root}, Secret: string(plain)}, nil
}
