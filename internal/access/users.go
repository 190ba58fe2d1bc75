package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	maxUserBytes     = 64 // as in IAM
	maxKeyBuckets    = 100
	maxKeyNamespaces = 100
	maxBucketBytes   = 63
)

// Refusals of Create and Revoke. They come wrapped with the particulars.
var (
	ErrInvalidKey = errors.New("invalid key")
	ErrKeyExists  = errors.New("the access key is in use")
	ErrRootKey    = errors.New("the root key cannot be revoked; start the server with another to replace it")
)

// KeySpec describes a key to create.
type KeySpec struct {
	User              string
	AccessKey, Secret string // both empty for random ones
	Limits            Limits
	Expires           time.Time // zero for never
}

// Create stores a key, and its user if that is new. The key is never a root
// key: one for RootUser has only the rights of the owner of root's buckets.
func (k *Keys) Create(ctx context.Context, spec KeySpec) (Key, error) {
	if spec.AccessKey == "" && spec.Secret == "" {
		spec.AccessKey, spec.Secret = randomKey()
	}
	if err := spec.check(); err != nil {
		return Key{}, fmt.Errorf("%w: %w", ErrInvalidKey, err)
	}
	key := Key{
		Caller: Caller{User: spec.User, AccessKey: spec.AccessKey},
		Secret: spec.Secret, Created: time.Now().UTC().Truncate(time.Second), Expires: spec.Expires.UTC(),
	}
	if len(spec.Limits.Buckets)+len(spec.Limits.Namespaces) > 0 || spec.Limits.ReadOnly {
		key.Limits = &spec.Limits
	}
	value, err := k.encode(key)
	if err != nil {
		return Key{}, err
	}
	var txn kvstore.Txn
	txn.IfRevision(keyspace.AccessKey+key.AccessKey, 0)
	txn.Put(keyspace.AccessKey+key.AccessKey, value)
	txn.Put(userPrefix+key.User, nil)
	switch err := k.meta.Commit(ctx, &txn); {
	case errors.Is(err, kvstore.ErrConflict):
		return Key{}, fmt.Errorf("%w: %s", ErrKeyExists, key.AccessKey)
	case err != nil:
		return Key{}, fmt.Errorf("store the key: %w", err)
	}
	return key, nil
}

func (s KeySpec) check() error {
	switch {
	case !spelledWith(s.User, maxUserBytes, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_+@"):
		return fmt.Errorf("a user's name must be 1 to %d letters, digits and characters of . - _ + @", maxUserBytes)
	case len(s.Limits.Buckets) > maxKeyBuckets:
		return fmt.Errorf("a key can be limited to %d buckets at most", maxKeyBuckets)
	case len(s.Limits.Namespaces) > maxKeyNamespaces:
		return fmt.Errorf("a key can be limited to %d namespaces at most", maxKeyNamespaces)
	case !s.Expires.IsZero() && !s.Expires.After(time.Now()):
		return errors.New("its expiry is in the past")
	}
	for _, bucket := range s.Limits.Buckets {
		if !spelledWith(bucket, maxBucketBytes, "") {
			return fmt.Errorf("%.80q is not a bucket's name", bucket)
		}
	}
	return CheckKey(s.AccessKey, s.Secret)
}

// spelledWith reports whether name has only a bucket name's characters, and extra.
func spelledWith(name string, maxBytes int, extra string) bool {
	return name != "" && len(name) <= maxBytes && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-"+extra) == ""
}

// List returns every key without its secret, by user. Expired keys are included.
func (k *Keys) List(ctx context.Context) (keys []Key, err error) {
	err = k.meta.Each(ctx, keyspace.AccessKey, func(e kvstore.Entry) error {
		if strings.Contains(e.Key, "/") {
			return nil
		}
		key, err := k.decode(e)
		key.Secret = ""
		keys = append(keys, key)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the keys: %w", err)
	}
	slices.SortStableFunc(keys, func(a, b Key) int { return cmp.Compare(a.User, b.User) })
	return keys, nil
}

// Revoke removes a key, or fails with ErrNoKey. No request is authenticated by
// it afterwards. Its user stays, and keeps its buckets.
func (k *Keys) Revoke(ctx context.Context, accessKey string) error {
	key, err := k.stored(ctx, accessKey)
	if err != nil {
		return err
	}
	if key.Root {
		return ErrRootKey
	}
	var txn kvstore.Txn
	txn.Delete(keyspace.AccessKey + accessKey)
	if err := k.meta.Commit(ctx, &txn); err != nil {
		return fmt.Errorf("revoke the key: %w", err)
	}
	return nil
}

// HasUser reports whether a key was ever created for the user.
func (k *Keys) HasUser(ctx context.Context, user string) (bool, error) {
	if user == RootUser || len(user) > maxUserBytes {
		return user == RootUser, nil
	}
	_, err := k.meta.Get(ctx, userPrefix+user)
	if errors.Is(err, kvstore.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
