package grants

import (
	"context"

	"github.com/ledgestore/ledge/internal/policy"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const blockRoot = "PublicAccessBlockConfiguration"

// GetBlock serves GetPublicAccessBlock.
func GetBlock(_ context.Context, c *call.Call) (*web.Response, error) {
	block := c.Session.Bucket.Config.Access.Block
	if block == nil {
		return nil, s3err.New(s3err.NoSuchPublicAccessBlockConfiguration, "The bucket has no public access block.")
	}
	w := xmlio.NewWriter(blockRoot)
	w.Bool("BlockPublicAcls", block.BlockPublicACLs)
	w.Bool("IgnorePublicAcls", block.IgnorePublicACLs)
	w.Bool("BlockPublicPolicy", block.BlockPublicPolicy)
	w.Bool("RestrictPublicBuckets", block.RestrictPublicBuckets)
	return w.Response(), nil
}

// PutBlock serves PutPublicAccessBlock.
func PutBlock(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		BlockPublicACLs       bool `xml:"BlockPublicAcls"`
		IgnorePublicACLs      bool `xml:"IgnorePublicAcls"`
		BlockPublicPolicy     bool
		RestrictPublicBuckets bool
	}
	if err := c.ReadXML(blockRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	block := policy.Block(document)
	return call.OK(), setBlock(ctx, c, &block)
}

// DeleteBlock serves DeletePublicAccessBlock.
func DeleteBlock(ctx context.Context, c *call.Call) (*web.Response, error) {
	return call.NoContent(), setBlock(ctx, c, nil)
}

func setBlock(ctx context.Context, c *call.Call, block *policy.Block) error {
	return configure(ctx, c, func(s *policy.Settings) error {
		s.Block = block
		return nil
	})
}
