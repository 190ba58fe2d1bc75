package setting

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const versioningRoot = "VersioningConfiguration"

// GetVersioning serves GetBucketVersioning.
func GetVersioning(_ context.Context, c *call.Call) (*web.Response, error) {
	w := xmlio.NewWriter(versioningRoot)
	w.Optional("Status", string(c.Session.Bucket.Config.Versioning))
	return w.Response(), nil
}

// PutVersioning serves PutBucketVersioning.
func PutVersioning(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		Status    blobstore.Versioning
		MfaDelete string
	}
	if err := c.ReadXML(versioningRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	switch status := document.Status; {
	case document.MfaDelete == "Enabled":
		return nil, s3err.Unsupported("MFA delete")
	case document.MfaDelete != "" && document.MfaDelete != "Disabled":
		return nil, s3err.New(s3err.MalformedXML, "MfaDelete must be Enabled or Disabled.")
	case status == blobstore.Unversioned:
		return nil, s3err.New(s3err.IllegalVersioningConfigurationException, "The configuration needs a Status.")
	case status != blobstore.VersioningEnabled && status != blobstore.VersioningSuspended:
		return nil, s3err.New(s3err.MalformedXML, "Status must be Enabled or Suspended.")
	}
	return c.Configure(ctx, call.OK(), func(config *blobstore.BucketConfig) { config.Versioning = document.Status })
}
