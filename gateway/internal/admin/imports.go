package admin

import (
	"cmp"
	"context"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/importer"
)

// Imports are root's alone, since they make the server call any address.
func (a *API) importRoutes() []route {
	return []route{
		{http.MethodGet, "/imports", rootOnly, a.listImports},
		{http.MethodPost, "/buckets/*/import", rootOnly, a.runImport},
		{http.MethodPut, "/buckets/*/import", rootOnly, a.importOnDemand},
		{http.MethodDelete, "/buckets/*/import", rootOnly, a.stopImport},
	}
}

func (a *API) listImports(ctx context.Context, _ call) (any, error) {
	buckets, err := a.Blobs.Buckets(ctx)
	if err != nil {
		return nil, err
	}
	list := []adminapi.Import{}
	for _, b := range buckets {
		if b.Config.Import == nil {
			continue
		}
		from, err := a.Importer.SourceOf(b)
		if err != nil {
			return nil, err
		}
		list = append(list, describeImport(b, from))
	}
	return list, nil
}

func (a *API) importOnDemand(ctx context.Context, c call) (any, error) {
	plan, err := a.planImport(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := a.Importer.Enable(ctx, plan.bucket, plan.from); err != nil {
		return nil, err
	}
	a.Log.Info("importing on demand", "bucket", plan.bucket.Name, "source", plan.from.String())
	return describeImport(plan.bucket, &plan.from), nil
}

func (a *API) stopImport(ctx context.Context, c call) (any, error) {
	forget := cmp.Or(c.query.Get("forget"), "false")
	if forget != "true" && forget != "false" {
		return nil, refuse(http.StatusBadRequest, "forget must be true or false")
	}
	b, err := a.bucket(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	if err := a.Importer.Disable(ctx, b, forget == "true"); err != nil {
		return nil, err
	}
	a.Log.Info("import stopped", "bucket", b.Name, "forgotten", forget)
	return describeImport(b, nil), nil
}

func describeImport(b *blobstore.Bucket, onDemand *importer.Source) adminapi.Import {
	d := adminapi.Import{Bucket: b.Name}
	if onDemand != nil {
		d.OnDemand = new(adminapi.ImportSource(onDemand.Location))
		d.OnDemand.SecretKey, d.OnDemand.SessionToken = "", ""
	}
	return d
}
