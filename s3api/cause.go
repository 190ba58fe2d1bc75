package s3api

import (
	"cmp"
	"context"

	"github.com/ledgestore/ledge/internal/notify"
)

// withCause tells the events that an admitted request may lead to who sent it.
// A bucket without notification rules is spared the allocation.
func (x *Exchange) withCause(ctx context.Context) context.Context {
	c := &x.call
	if c.Session == nil || c.Session.Bucket == nil || len(c.Session.Bucket.Config.Notify) == 0 {
		return ctx
	}
	cause := notify.Cause{Principal: cmp.Or(c.Caller.User, "anonymous"), Client: c.Client.String(), RequestID: c.ID, Key: c.Key}
	switch x.operation.name {
	case "PostObject":
		cause.Kind = notify.Post
	case "CopyObject":
		cause.Kind = notify.Copy
	case "CompleteMultipartUpload":
		cause.Kind = notify.Complete
	}
	return notify.WithCause(ctx, cause)
}
