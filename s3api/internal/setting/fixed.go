package setting

import (
	"context"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// These settings cannot be turned on. Tools that describe a bucket read them
// all, and get the answer that S3 gives where they are off.

const (
	paymentRoot = "RequestPaymentConfiguration"
	ownerPays   = "BucketOwner"
)

// GetPayment serves GetBucketRequestPayment.
func GetPayment(context.Context, *call.Call) (*web.Response, error) {
	w := xmlio.NewWriter(paymentRoot)
	w.Text("Payer", ownerPays)
	return w.Response(), nil
}

// PutPayment serves PutBucketRequestPayment, if it asks for what is so already.
func PutPayment(_ context.Context, c *call.Call) (*web.Response, error) {
	var document struct{ Payer string }
	if err := c.ReadXML(paymentRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	switch document.Payer {
	case ownerPays:
		return call.OK(), nil
	case "Requester":
		return nil, s3err.Unsupported("requester pays")
	default:
		return nil, s3err.New(s3err.MalformedXML, "Payer must be BucketOwner or Requester.")
	}
}

// GetAcceleration serves GetBucketAccelerateConfiguration.
func GetAcceleration(context.Context, *call.Call) (*web.Response, error) {
	return xmlio.NewWriter("AccelerateConfiguration").Response(), nil
}

// GetLogging serves GetBucketLogging.
func GetLogging(context.Context, *call.Call) (*web.Response, error) {
	return xmlio.NewWriter("BucketLoggingStatus").Response(), nil
}

// GetReplication serves GetBucketReplication.
func GetReplication(_ context.Context, c *call.Call) (*web.Response, error) {
	return nil, s3err.New(s3err.ReplicationConfigurationNotFoundError, "The bucket is not replicated.").With("BucketName", c.Bucket)
}
