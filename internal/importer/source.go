package importer

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/s3client"
)

// Source is where a bucket's objects come from.
type Source struct {
	s3client.Location
	IgnoreETags bool `json:"ignore_etags,omitempty"` // they look like MD5s, and are not
}

// MaxCABundleBytes keeps a source within a request, and within its bucket's record.
const MaxCABundleBytes = 32 << 10

// Check refuses a Source that cannot work, or be kept.
func (s Source) Check() error {
	if len(s.CABundle) > MaxCABundleBytes {
		return fmt.Errorf("the CA bundle is over the limit of %d bytes", MaxCABundleBytes)
	}
	return s.Location.Check()
}

func sealContext(b *blobstore.Bucket) string { return fmt.Sprintf("import source %d", b.ID) }

// Enable has b's misses fetched from a source, in place of any earlier one.
func (im *Importer) Enable(ctx context.Context, b *blobstore.Bucket, from Source) error {
	plain, err := json.Marshal(from)
	if err != nil {
		return err
	}
	if b, err = im.blobs.BeginImport(ctx, b); err != nil {
		return err
	}
	return im.blobs.Configure(ctx, b, func(c *blobstore.BucketConfig) error {
		if c.Import == nil {
			return blobstore.ErrImportEnded
		}
		c.Import.OnDemand = im.secrets.Seal(plain, sealContext(b))
		return nil
	})
}

// Disable ends importing on demand, and erases the source's key. With forget, b
// also stops remembering which of its keys were copied and which deleted.
func (im *Importer) Disable(ctx context.Context, b *blobstore.Bucket, forget bool) error {
	err := im.blobs.Configure(ctx, b, func(c *blobstore.BucketConfig) error {
		if forget {
			c.Import = nil
		} else if c.Import != nil {
			c.Import.OnDemand = nil
		}
		return nil
	})
	im.mu.Lock()
	defer im.mu.Unlock()
	if d := im.demands[b.ID]; d != nil {
		d.source.Close()
		delete(im.demands, b.ID)
	}
	return err
}
