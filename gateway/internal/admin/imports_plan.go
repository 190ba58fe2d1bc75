package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/importer"
	"github.com/ledgestore/ledge/internal/s3client"
)

// probeTimeout bounds the first listing of a source, retries included.
const probeTimeout = 45 * time.Second

// importPlan is an import whose source has answered and whose bucket exists.
type importPlan struct {
	bucket   *blobstore.Bucket
	from     importer.Source
	parallel int
}

// planImport makes the bucket last, so that a mistaken request leaves nothing behind.
func (a *API) planImport(ctx context.Context, c call) (plan importPlan, err error) {
	var r adminapi.ImportRequest
	if err := c.decode(&r, maxBodyBytes); err != nil {
		return plan, err
	}
	name := c.names[0]
	plan.from = importer.Source{Location: s3client.Location(r.Source), IgnoreETags: r.IgnoreETags}
	plan.parallel = cmp.Or(r.Parallel, importer.DefaultParallel)
	switch err := cmp.Or(blobstore.CheckBucketName(name), plan.from.Check()); {
	case err != nil:
		return plan, refuse(http.StatusBadRequest, "%v", err)
	case plan.parallel < 1 || plan.parallel > importer.MaxParallel:
		return plan, refuse(http.StatusBadRequest, "parallel must be from 1 to %d", importer.MaxParallel)
	case plan.from.Bucket == name && a.isOwnEndpoint(plan.from.Endpoint, c.Host):
		return plan, refuse(http.StatusBadRequest, "a bucket cannot be its own source: the endpoint is this server's")
	}
	if plan.from.Location, err = a.probe(ctx, plan.from.Location); err != nil {
		return plan, refuse(http.StatusFailedDependency, "%v", err)
	}
	plan.bucket, err = a.Blobs.CreateBucket(ctx, name, access.RootUser)
	if errors.Is(err, blobstore.ErrBucketExists) {
		plan.bucket, err = a.bucket(ctx, name)
	}
	return plan, err
}

func (a *API) probe(ctx context.Context, l s3client.Location) (s3client.Location, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	defer context.AfterFunc(a.streams, cancel)()
	return s3client.Probe(ctx, l)
}

// isOwnEndpoint knows this server's usual addresses. A source that reaches it by
// another is harmless: a run finds every object present, and a miss times out.
func (a *API) isOwnEndpoint(endpoint, host string) bool {
	theirs, err := url.Parse(endpoint)
	ours, _ := url.Parse(a.Public.Direct()) // it was built as a URL
	if err != nil || theirs.Scheme != ours.Scheme || theirs.Port() != ours.Port() {
		return false
	}
	name := strings.ToLower(theirs.Hostname())
	return name == ours.Hostname() || a.Public.Bound.Addr().IsUnspecified() && slices.Contains(a.Public.Names(host), name) ||
		a.Public.Bound.Addr().IsLoopback() && name == "localhost"
}
