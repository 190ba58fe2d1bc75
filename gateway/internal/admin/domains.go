package admin

import (
	"context"
	"errors"
	"net/http"

	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *API) listDomains(ctx context.Context, _ call) (any, error) {
	all, err := a.Domains.List(ctx)
	list := make([]adminapi.Domain, len(all))
	for i, d := range all {
		list[i] = a.describeDomain(d)
	}
	return list, err
}

func (a *API) assignDomain(ctx context.Context, c call) (any, error) {
	var to adminapi.Destination
	if err := c.decode(&to, maxBodyBytes); err != nil {
		return nil, err
	}
	host, err := hosts.ParseDomain(c.names[0])
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	if a.Public.Reserves(string(host), c.Host) {
		return nil, refuse(http.StatusConflict, "%s is one of the server's own names, for S3 or under --domain %s", host, a.Public.Domain)
	}
	d, err := a.destination(ctx, to)
	if err != nil {
		return nil, err
	}
	d.Host = string(host)
	err = a.Domains.Assign(ctx, d)
	if errors.Is(err, domains.ErrTooMany) {
		return nil, refuse(http.StatusConflict, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	a.Log.Info("domain assigned", "host", d.Host, "bucket", d.Bucket, "script", d.Script)
	return a.describeDomain(d), nil
}

// destination checks that what a domain is to serve exists.
func (a *API) destination(ctx context.Context, to adminapi.Destination) (domains.Domain, error) {
	if (to.Bucket == "") == (to.Script == "") {
		return domains.Domain{}, refuse(http.StatusBadRequest, `the request body needs either "bucket" or "script"`)
	}
	if to.Script != "" {
		_, err := a.script(ctx, to.Script)
		return domains.Domain{Script: to.Script}, err
	}
	b, err := a.bucket(ctx, to.Bucket)
	if err != nil {
		return domains.Domain{}, err
	}
	return domains.Domain{Bucket: b.Name, Owner: b.Owner}, nil
}

func (a *API) removeDomain(ctx context.Context, c call) (any, error) {
	d, err := a.Domains.Remove(ctx, hosts.Name(c.names[0]))
	if errors.Is(err, domains.ErrNoDomain) {
		return nil, refuse(http.StatusNotFound, "there is no custom domain %.260q", c.names[0])
	}
	if err != nil {
		return nil, err
	}
	a.Log.Info("domain removed", "host", d.Host)
	return a.describeDomain(d), nil
}

func (a *API) describeDomain(d domains.Domain) adminapi.Domain {
	return adminapi.Domain{Host: d.Host, Destination: adminapi.Destination{Bucket: d.Bucket, Script: d.Script}, URL: a.Public.CustomURL(d.Host)}
}
