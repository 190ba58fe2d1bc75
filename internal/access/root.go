package access

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// ErrUnsaved means that a new root key is in force, but only in this process.
var ErrUnsaved = errors.New("the root key is not stored yet")

// EnsureRoot returns the root key. A given key replaces the stored one. With
// both halves empty, the stored key stays, or a random one is made and kept.
// Nothing is written unless the key changes, so a read-only store still starts.
// If a new key cannot be written, it is returned with ErrUnsaved.
func (k *Keys) EnsureRoot(ctx context.Context, accessKey, secretKey string) (Key, error) {
	given := accessKey != "" || secretKey != ""
	if !given {
		accessKey, secretKey = randomKey()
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
	value, err := k.encode(key)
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
