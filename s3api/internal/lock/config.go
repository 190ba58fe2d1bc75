// Package lock serves object lock: a bucket's configuration, and the retention
// and legal hold of a version. The store is what enforces them.
package lock

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	configRoot = "ObjectLockConfiguration"
	enabled    = "Enabled"

	// The longest default retention, as on S3.
	maxYears = 100
	maxDays  = 365 * maxYears
)

type configDocument struct {
	ObjectLockEnabled string
	Rule              *struct {
		DefaultRetention struct {
			Mode        blobstore.LockMode
			Days, Years *int
		}
	}
}

func (d configDocument) config() (*blobstore.LockConfig, error) {
	if d.ObjectLockEnabled != enabled {
		return nil, s3err.New(s3err.MalformedXML, "ObjectLockEnabled must be Enabled.")
	}
	if d.Rule == nil {
		return &blobstore.LockConfig{}, nil
	}
	r := d.Rule.DefaultRetention
	if err := checkMode(r.Mode); err != nil {
		return nil, err
	}
	switch {
	case (r.Days == nil) == (r.Years == nil):
		return nil, s3err.New(s3err.MalformedXML, "DefaultRetention needs either Days or Years.")
	case r.Days != nil && *r.Days >= 1 && *r.Days <= maxDays:
		return &blobstore.LockConfig{Mode: r.Mode, Days: *r.Days}, nil
	case r.Years != nil && *r.Years >= 1 && *r.Years <= maxYears:
		return &blobstore.LockConfig{Mode: r.Mode, Years: *r.Years}, nil
	default:
		return nil, s3err.New(s3err.InvalidRetentionPeriod, "The default retention must be 1 to %d days, or 1 to %d years.", maxDays, maxYears)
	}
}

func checkMode(mode blobstore.LockMode) error {
	if mode != blobstore.Governance && mode != blobstore.Compliance {
		return s3err.New(s3err.MalformedXML, "Mode must be %s or %s.", blobstore.Governance, blobstore.Compliance)
	}
	return nil
}

// PutConfig serves PutObjectLockConfiguration.
func PutConfig(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document configDocument
	if err := c.ReadXML(configRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	lock, err := document.config()
	if err != nil {
		return nil, err
	}
	return c.Configure(ctx, call.OK(), func(config *blobstore.BucketConfig) { config.Lock = lock })
}

// GetConfig serves GetObjectLockConfiguration.
func GetConfig(_ context.Context, c *call.Call) (*web.Response, error) {
	lock := c.Session.Bucket.Config.Lock
	if lock == nil {
		return nil, s3err.New(s3err.ObjectLockConfigurationNotFoundError, "Object Lock configuration does not exist for this bucket")
	}
	w := xmlio.NewWriter(configRoot)
	w.Text("ObjectLockEnabled", enabled)
	if lock.Mode == "" {
		return w.Response(), nil
	}
	w.Open("Rule")
	w.Open("DefaultRetention")
	w.Text("Mode", string(lock.Mode))
	if lock.Days > 0 {
		w.Int("Days", int64(lock.Days))
	} else {
		w.Int("Years", int64(lock.Years))
	}
	w.Close("DefaultRetention")
	w.Close("Rule")
	return w.Response(), nil
}
