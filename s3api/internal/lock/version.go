package lock

import (
	"context"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	retentionRoot = "Retention"
	holdRoot      = "LegalHold"
)

// GetRetention serves GetObjectRetention.
func GetRetention(ctx context.Context, c *call.Call) (*web.Response, error) {
	o, err := stat(ctx, c)
	if err != nil {
		return nil, err
	}
	if o.Retention.Mode == "" {
		return nil, s3err.New(s3err.NoSuchObjectLockConfiguration, "The version has no retention.")
	}
	w := xmlio.NewWriter(retentionRoot)
	w.Text("Mode", string(o.Retention.Mode))
	w.Text("RetainUntilDate", pipeline.RetainUntil(o.Retention))
	return w.Response(), nil
}

// PutRetention serves PutObjectRetention. An empty document removes the retention.
func PutRetention(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		Mode            blobstore.LockMode
		RetainUntilDate *time.Time
	}
	if err := c.ReadXML(retentionRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	var retention blobstore.Retention
	if until := document.RetainUntilDate; until != nil || document.Mode != "" {
		switch err := checkMode(document.Mode); {
		case err != nil:
			return nil, err
		case until == nil:
			return nil, s3err.New(s3err.MalformedXML, "A Mode needs a RetainUntilDate.")
		case !until.After(c.Session.Store().Now()):
			return nil, s3err.Argument("RetainUntilDate", until.Format(time.RFC3339), "The retain until date must be in the future.")
		}
		retention = blobstore.Retention{Mode: document.Mode, Until: *until}
	}
	return amend(ctx, c, func(o *blobstore.Object) { o.Retention = retention })
}

// GetHold serves GetObjectLegalHold.
func GetHold(ctx context.Context, c *call.Call) (*web.Response, error) {
	o, err := stat(ctx, c)
	if err != nil {
		return nil, err
	}
	if o.LegalHold == "" {
		return nil, s3err.New(s3err.NoSuchObjectLockConfiguration, "The version has never had a legal hold.")
	}
	w := xmlio.NewWriter(holdRoot)
	w.Text("Status", string(o.LegalHold))
	return w.Response(), nil
}

// PutHold serves PutObjectLegalHold.
func PutHold(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct{ Status blobstore.Hold }
	if err := c.ReadXML(holdRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	if document.Status != blobstore.HoldOn && document.Status != blobstore.HoldOff {
		return nil, s3err.New(s3err.MalformedXML, "Status must be %s or %s.", blobstore.HoldOn, blobstore.HoldOff)
	}
	return amend(ctx, c, func(o *blobstore.Object) { o.LegalHold = document.Status })
}

func stat(ctx context.Context, c *call.Call) (*blobstore.Object, error) {
	if c.Session.Bucket.Config.Lock == nil {
		return nil, blobstore.ErrNoLock
	}
	return c.Session.Stat(ctx)
}

func amend(ctx context.Context, c *call.Call, edit func(*blobstore.Object)) (*web.Response, error) {
	if c.Session.Bucket.Config.Lock == nil {
		return nil, blobstore.ErrNoLock
	}
	o, err := c.Session.Amend(ctx, func(o *blobstore.Object) error {
		edit(o)
		return nil
	})
	if err != nil {
		return nil, err
	}
	response := call.OK()
	c.Session.AddVersion(&response.Header, o)
	return response, nil
}
