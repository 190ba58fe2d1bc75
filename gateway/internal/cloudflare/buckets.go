package cloudflare

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
)

const bucketsPath = inAccount + "/r2/buckets"

// bucketHandler serves an admitted call.
type bucketHandler func(ctx context.Context, c call, s *pipeline.Session) (any, error)

func (a *API) bucketRoutes() []route {
	return []route{
		{http.MethodGet, bucketsPath, a.admitted("ListBuckets", access.ListAllMyBuckets, usage.ClassA, listBuckets)},
		{http.MethodPost, bucketsPath, a.createBucket},
		{http.MethodGet, bucketsPath + "/*", a.admitted("HeadBucket", access.ListBucket, usage.ClassB, getBucket)},
		{http.MethodDelete, bucketsPath + "/*", a.admitted("DeleteBucket", access.DeleteBucket, usage.Free, deleteBucket)},
	}
}

// admitted runs a handler as the S3 operation that it stands for, so that
// rights, scripts and metering are the same by either protocol. The route's
// names are the bucket and the key.
func (a *API) admitted(name string, action access.Action, class usage.Class, handle bucketHandler) func(context.Context, call) (any, error) {
	operation := pipeline.Operation{Name: name, Action: action, Class: class}
	return func(ctx context.Context, c call) (any, error) {
		wish := pipeline.Call{Operation: operation, Caller: c.caller, Request: c.withoutToken()}
		if len(c.names) > 0 {
			wish.Bucket = c.names[0]
		}
		if len(c.names) > 1 {
			if wish.Key = c.names[1]; wish.Key == "" {
				return nil, refuse(http.StatusBadRequest, codeObjectName, "an object's key cannot be empty")
			}
		}
		session, err := a.Pipeline.Admit(ctx, wish)
		if err != nil {
			return nil, err
		}
		result, err := handle(ctx, c, session)
		if err != nil {
			session.Settle(failureOf(err).status)
			return nil, err
		}
		session.Settle(http.StatusOK)
		return result, nil
	}
}

type bucket struct {
	Name         string    `json:"name"`
	Created      time.Time `json:"creation_date"`
	StorageClass string    `json:"storage_class"`
	Jurisdiction string    `json:"jurisdiction"`
}

// storageClass is the only one that there is.
const storageClass = "Standard"

func describeBucket(b *blobstore.Bucket) bucket {
	return bucket{Name: b.Name, Created: b.Created.UTC(), StorageClass: storageClass, Jurisdiction: "default"}
}

// listBuckets gives every bucket unless asked for a page, since wrangler reads only one.
func listBuckets(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	all, err := s.Buckets(ctx)
	if err != nil {
		return nil, err
	}
	size, err := c.number("per_page", len(all), maxPerPage)
	if err != nil {
		return nil, err
	}
	after, part := max(c.query.Get("cursor"), c.query.Get("start_after")), c.query.Get("name_contains")
	list, cursor := []bucket{}, ""
	for _, b := range all {
		if b.Name <= after || !strings.Contains(b.Name, part) {
			continue
		}
		if len(list) == size {
			cursor = list[size-1].Name
			break
		}
		list = append(list, describeBucket(b))
	}
	return page{map[string]any{"buckets": list}, map[string]any{"cursor": cursor, "per_page": size}}, nil
}

func (a *API) createBucket(ctx context.Context, c call) (any, error) {
	var body struct {
		Name         string `json:"name"`
		StorageClass string `json:"storageClass"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if err := checkStorageClass(body.StorageClass); err != nil {
		return nil, err
	}
	c.names = []string{body.Name}
	return a.admitted("CreateBucket", access.CreateBucket, usage.ClassA, func(ctx context.Context, c call, s *pipeline.Session) (any, error) {
		if err := s.CreateBucket(ctx, blobstore.BucketConfig{}); err != nil {
			return nil, err
		}
		return getBucket(ctx, c, s)
	})(ctx, c)
}

func checkStorageClass(class string) error {
	if class != "" && class != storageClass {
		return refuse(http.StatusBadRequest, codeParameter, "the only storage class is %s, not %.40q", storageClass, class)
	}
	return nil
}

func getBucket(_ context.Context, _ call, s *pipeline.Session) (any, error) {
	return describeBucket(s.Bucket), nil
}

func deleteBucket(ctx context.Context, _ call, s *pipeline.Session) (any, error) {
	return struct{}{}, s.Store().DeleteBucket(ctx, s.Bucket)
}
