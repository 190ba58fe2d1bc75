package admin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) usage(ctx context.Context, c call) (any, error) {
	daily, err := strconv.ParseBool(cmp.Or(c.query.Get("daily"), "false"))
	format := cmp.Or(c.query.Get("format"), "json")
	if err != nil || format != "json" && format != "csv" {
		return nil, refuse(http.StatusBadRequest, `"daily" must be true or false, and "format" json or csv`)
	}
	q := usage.Query{Bucket: c.query.Get("bucket"), Month: c.query.Get("month"), Daily: daily, Sees: usage.VisibleTo(c.caller)}
	report, err := a.Meter.Report(ctx, q)
	switch {
	case errors.Is(err, usage.ErrMonth):
		return nil, refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, blobstore.ErrNoBucket):
		return nil, cmp.Or(a.requireOwner(ctx, c, q.Bucket), noBucket(q.Bucket))
	case err != nil || format == "json":
		return report, err
	}
	var text bytes.Buffer
	err = report.WriteCSV(&text, daily)
	return inert(web.NewResponse(http.StatusOK, csvType, text.Bytes()), csvType), err
}

func (a *API) prices(context.Context, call) (any, error) { return a.Meter.Prices() }

func (a *API) quota(ctx context.Context, c call) (any, error) {
	if err := a.requireOwner(ctx, c, c.names[0]); err != nil {
		return nil, err
	}
	b, err := a.bucket(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	stored, err := a.Blobs.Stored(ctx, b)
	return adminapi.Quota{
		Bucket: b.Name, MaxBytes: b.Config.Quota.Bytes, MaxObjects: b.Config.Quota.Objects,
		StoredBytes: stored.Bytes, Objects: stored.Objects,
	}, err
}

func (a *API) setQuota(ctx context.Context, c call) (any, error) {
	var change adminapi.QuotaChange
	if err := c.decode(&change, maxBodyBytes); err != nil {
		return nil, err
	}
	_, err := a.configure(ctx, c.names[0], func(config *blobstore.BucketConfig) error {
		q := &config.Quota
		q.Bytes, q.Objects = *cmp.Or(change.MaxBytes, &q.Bytes), *cmp.Or(change.MaxObjects, &q.Objects)
		if q.Bytes < 0 || q.Objects < 0 {
			return refuse(http.StatusBadRequest, "a quota cannot be negative; 0 removes it")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a.quota(ctx, c)
}
