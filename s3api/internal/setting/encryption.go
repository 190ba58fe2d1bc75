package setting

import (
	"context"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	encryptionRoot = "ServerSideEncryptionConfiguration"
	aes256         = "AES256"
)

// GetEncryption serves GetBucketEncryption.
func GetEncryption(_ context.Context, c *call.Call) (*web.Response, error) {
	if !c.Session.Bucket.Config.Encrypt {
		return nil, s3err.New(s3err.ServerSideEncryptionConfigurationNotFoundError, "The bucket has no default encryption.")
	}
	w := xmlio.NewWriter(encryptionRoot)
	w.Open("Rule")
	w.Open("ApplyServerSideEncryptionByDefault")
	w.Text("SSEAlgorithm", aes256)
	w.Close("ApplyServerSideEncryptionByDefault")
	w.Bool("BucketKeyEnabled", false)
	w.Close("Rule")
	return w.Response(), nil
}

// PutEncryption serves PutBucketEncryption.
func PutEncryption(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		Rule []struct {
			Default struct{ SSEAlgorithm, KMSMasterKeyID string } `xml:"ApplyServerSideEncryptionByDefault"`
			Blocked []string                                      `xml:"BlockedEncryptionTypes>EncryptionType"`
		}
	}
	if err := c.ReadXML(encryptionRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	if len(document.Rule) != 1 {
		return nil, s3err.New(s3err.MalformedXML, "The configuration needs exactly one Rule.")
	}
	switch rule := document.Rule[0]; {
	case slices.ContainsFunc(rule.Blocked, func(kind string) bool { return kind != "NONE" }):
		return nil, s3err.Unsupported("BlockedEncryptionTypes")
	case rule.Default.SSEAlgorithm == "aws:kms" || rule.Default.SSEAlgorithm == "aws:kms:dsse":
		return nil, s3err.Unsupported("encryption with KMS")
	case rule.Default.SSEAlgorithm != aes256:
		return nil, s3err.New(s3err.MalformedXML, "SSEAlgorithm must be %s.", aes256)
	case rule.Default.KMSMasterKeyID != "":
		return nil, s3err.Argument("KMSMasterKeyID", rule.Default.KMSMasterKeyID, "A KMS key does not go with AES256.")
	}
	return c.Configure(ctx, call.OK(), func(config *blobstore.BucketConfig) { config.Encrypt = true })
}

// DeleteEncryption serves DeleteBucketEncryption. What is encrypted stays so.
func DeleteEncryption(ctx context.Context, c *call.Call) (*web.Response, error) {
	return c.Configure(ctx, call.NoContent(), func(config *blobstore.BucketConfig) { config.Encrypt = false })
}
