package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/hyperdrive"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// resolveBindings refuses what could not be created, before anything is, and
// puts ids in place of titles.
func (a *API) resolveBindings(ctx context.Context, d adminapi.Deployment, owner string) error {
	if err := d.Check(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	for i, b := range d.Bindings {
		var err error
		switch b.Kind {
		case functions.R2Binding:
			err = blobstore.CheckBucketName(b.Bucket)
		case functions.KVBinding:
			d.Bindings[i].Namespace, err = a.namespaceID(ctx, b.Namespace, owner)
		case functions.D1Binding:
			err = d1.CheckName(b.ID)
		case functions.HyperdriveBinding:
			_, err = a.missingHyperdrive(ctx, b.ID, d.Hyperdrives[b.ID])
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

// missingHyperdrive returns the config to create from a connection string, or nil if id has one.
func (a *API) missingHyperdrive(ctx context.Context, id, connectionString string) (*hyperdrive.Config, error) {
	if _, err := a.Scripts.Hyperdrives().Get(ctx, id); !errors.Is(err, hyperdrive.ErrNotFound) {
		return nil, err
	}
	if connectionString == "" {
		return nil, refuse(http.StatusBadRequest, "there is no Hyperdrive config %q: make it with `ledge hyperdrive create NAME --id %s`", id, id)
	}
	config, err := hyperdrive.Parse(connectionString)
	config.ID, config.Name = id, id
	return &config, err
}

// provision creates what bindings name and does not exist, and returns the names of those bindings.
func (a *API) provision(ctx context.Context, d adminapi.Deployment, owner string) (created []string, err error) {
	for _, b := range d.Bindings {
		made, err := a.create(ctx, d, b, owner)
		if err != nil {
			return nil, bindingError(b, err)
		}
		if made {
			a.Log.Info("storage created for a binding", "binding", b.Name, "type", b.Kind, "name", b.Bucket+b.Namespace+b.ID)
			created = append(created, b.Name)
		}
	}
	return created, nil
}

func (a *API) create(ctx context.Context, d adminapi.Deployment, b functions.Binding, owner string) (made bool, err error) {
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
	case functions.D1Binding:
		return a.Scripts.Databases().Ensure(ctx, b.ID, d.DatabaseNames[b.ID])
	case functions.HyperdriveBinding:
		var config *hyperdrive.Config
		if config, err = a.missingHyperdrive(ctx, b.ID, d.Hyperdrives[b.ID]); config == nil || err != nil {
			return false, err
		}
		_, err = a.Scripts.Hyperdrives().Create(ctx, *config)
	default:
		return false, nil
	}
	return err == nil, err
}

func bindingError(b functions.Binding, err error) error {
	invalid := []error{
		namespace.ErrID, namespace.ErrTooMany, blobstore.ErrBucketName, d1.ErrName, d1.ErrExists, d1.ErrTooMany, hyperdrive.ErrInvalid,
	}
	if slices.ContainsFunc(invalid, func(target error) bool { return errors.Is(err, target) }) {
		err = refuse(http.StatusBadRequest, "%v", err)
	}
	return fmt.Errorf("binding %q: %w", b.Name, err)
}
