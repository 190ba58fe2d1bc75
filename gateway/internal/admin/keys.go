package admin

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/kvgate"
)

func (a *API) listKeys(ctx context.Context, _ call) (any, error) {
	keys, err := a.Keys.List(ctx)
	list := make([]adminapi.Key, len(keys))
	for i, key := range keys {
		list[i] = describeKey(key)
	}
	return list, err
}

func (a *API) createKey(ctx context.Context, c call) (any, error) {
	var spec adminapi.KeySpec
	if err := c.decode(&spec, maxBodyBytes); err != nil {
		return nil, err
	}
	for i, name := range spec.Namespaces {
		session, err := a.KV.Open(ctx, c.caller, name)
		if err != nil {
			return nil, refuse(kvgate.Status(err), "%v", err)
		}
		spec.Namespaces[i] = session.Namespace.ID
	}
	key, err := a.Keys.Create(ctx, access.KeySpec{
		User: spec.User, AccessKey: spec.AccessKey, Secret: spec.SecretKey, Expires: spec.Expires,
		Limits: access.Limits{Buckets: spec.Buckets, Namespaces: spec.Namespaces, ReadOnly: spec.ReadOnly},
	})
	switch {
	case errors.Is(err, access.ErrInvalidKey):
		return nil, refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, access.ErrKeyExists):
		return nil, refuse(http.StatusConflict, "%v", err)
	case err != nil:
		return nil, err
	}
	a.Log.Info("key created", "user", key.User, "access_key", key.AccessKey)
	created := describeKey(key)
	created.SecretKey = key.Secret
	return created, nil
}

func (a *API) revokeKey(ctx context.Context, c call) (any, error) {
	keys, err := a.Keys.List(ctx) // which, unlike a lookup, has the expired ones
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(keys, func(k access.Key) bool { return k.AccessKey == c.names[0] })
	if err = access.ErrNoKey; i >= 0 {
		err = a.Keys.Revoke(ctx, c.names[0])
	}
	switch {
	case errors.Is(err, access.ErrNoKey):
		return nil, refuse(http.StatusNotFound, "there is no access key %.130q", c.names[0])
	case errors.Is(err, access.ErrRootKey):
		return nil, refuse(http.StatusConflict, "%v", err)
	case err != nil:
		return nil, err
	}
	a.Log.Info("key revoked", "user", keys[i].User, "access_key", keys[i].AccessKey)
	return describeKey(keys[i]), nil
}

func describeKey(key access.Key) adminapi.Key {
	d := adminapi.Key{Root: key.Root, Created: key.Created}
	d.User, d.AccessKey, d.Expires = key.User, key.AccessKey, key.Expires
	if key.Limits != nil {
		d.Buckets, d.Namespaces, d.ReadOnly = key.Limits.Buckets, key.Limits.Namespaces, key.Limits.ReadOnly
	}
	return d
}
