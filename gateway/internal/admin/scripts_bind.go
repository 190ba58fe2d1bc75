package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// resolveBindings refuses what could not be created, before anything is, and
// puts ids in place of titles.
func (a *API) resolveBindings(ctx context.Context, opts functions.DeployOptions, owner string) error {
	if err := opts.Check(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	for i, b := range opts.Bindings {
		var err error
		switch b.Kind {
		case functions.R2Binding:
			err = blobstore.CheckBucketName(b.Bucket)
		case functions.KVBinding:
			opts.Bindings[i].Namespace, err = a.namespaceID(ctx, b.Namespace, owner)
		default:
		}
		if err != nil {
			return bindingError(b, err)
		}
	}
	return nil
}

// namespaceID takes an id, or the title of one of owner's namespaces. Anyone may
// choose a title, so another user's must not attract a script's data.
func (a *API) namespaceID(ctx context.Context, name, owner string) (string, error) {
	if _, err := a.Namespaces.Namespace(ctx, name); !errors.Is(err, namespace.ErrNoNamespace) {
		return name, err
	}
	ns, err := a.Namespaces.Titled(ctx, name)
	switch {
	case errors.Is(err, namespace.ErrNoNamespace):
		return name, namespace.CheckID(name)
	case err != nil:
		return "", err
	case ns.Owner != owner:
		return "", refuse(http.StatusConflict, "%q is the title of a namespace of %s: give its id, %s, or another", name, ns.Owner, ns.ID)
	}
	return ns.ID, nil
}

// provision creates the buckets and namespaces that bindings name and that do
// not exist, and returns the names of those bindings.
func (a *API) provision(ctx context.Context, bindings []functions.Binding, owner string) (created []string, err error) {
	for _, b := range bindings {
		made, err := a.create(ctx, b, owner)
		if err != nil {
			return nil, bindingError(b, err)
		}
		if made {
			a.Log.Info("storage created for a binding", "binding", b.Name, "type", b.Kind, "name", b.Bucket+b.Namespace)
			created = append(created, b.Name)
		}
	}
	return created, nil
}

func (a *API) create(ctx context.Context, b functions.Binding, owner string) (made bool, err error) {
	switch b.Kind {
	case functions.R2Binding:
		if _, err = a.Blobs.CreateBucket(ctx, b.Bucket, owner); errors.Is(err, blobstore.ErrBucketExists) {
			return false, nil
		}
	case functions.KVBinding:
		if _, err = a.Namespaces.Create(ctx, b.Namespace, b.Namespace, owner); err != nil {
			// ErrExists is not enough, since it may be the title that is taken.
			if _, absent := a.Namespaces.Namespace(ctx, b.Namespace); absent == nil {
				return false, nil
			}
		}
	default:
		return false, nil
	}
	return err == nil, err
}

func bindingError(b functions.Binding, err error) error {
	if errors.Is(err, namespace.ErrID) || errors.Is(err, namespace.ErrTooMany) || errors.Is(err, blobstore.ErrBucketName) {
		err = refuse(http.StatusBadRequest, "%v", err)
	}
	return fmt.Errorf("binding %q: %w", b.Name, err)
}
