package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/s3client"
	"github.com/ledgestore/ledge/kvstore"
)

// Limits on the misses of one bucket.
const (
	maxFetching = 32   // keys being copied
	maxPending  = 1024 // with those that wait their turn; more are refused
)

// demand is the open source of a bucket that imports on demand.
type demand struct {
	Source
	sealed  []byte
	source  *s3client.Bucket
	turns   chan struct{}
	pending atomic.Int64
}

// Fetch implements pipeline.Importer. A copy outlives the request that began it,
// so that a client which gives up has not wasted the source's egress.
func (im *Importer) Fetch(ctx context.Context, b *blobstore.Bucket, key string) error {
	standing, err := im.blobs.Standing(ctx, b, key)
	if errors.Is(err, blobstore.ErrKey) || errors.Is(err, blobstore.ErrKeyTooLong) {
		return nil // it is missing, like any other such key
	}
	if err != nil || standing.Current != nil || standing.Local {
		return err
	}
	d, err := im.demandOf(b)
	if err != nil || !strings.HasPrefix(key, d.Prefix) || ambiguous(key) {
		return err
	}
	_, err = im.once(ctx, b, key, func() (outcome, error) { return im.fetch(d, b, key) })
	switch {
	case err == nil, ctx.Err() != nil, errors.Is(err, blobstore.ErrBusy), errors.Is(err, blobstore.ErrQuota), errors.Is(err, blobstore.ErrNoSpace):
		return err
	case errors.Is(err, kvstore.ErrUnavailable), errors.Is(err, kvstore.ErrUnknown):
		return err
	case errors.Is(err, blobstore.ErrImportEnded):
		return nil
	}
	return pipeline.ErrSource // the cause is in the log, since any reader may see this
}

// ambiguous holds for a key that a service or its proxy may tidy into another,
// which the reader may have no right to. A run copies those that really exist.
func ambiguous(key string) bool {
	path := "/" + strings.ReplaceAll(key, `\`, "/")
	return strings.Contains(path, "//") || strings.Contains(path+"/", "/./") || strings.Contains(path+"/", "/../")
}

func (im *Importer) fetch(d *demand, b *blobstore.Bucket, key string) (outcome, error) {
	defer d.pending.Add(-1)
	if d.pending.Add(1) > maxPending {
		return 0, fmt.Errorf("%w: %d objects are being imported on demand", blobstore.ErrBusy, maxPending)
	}
	d.turns <- struct{}{}
	defer func() { <-d.turns }()
	c := copier{blobs: im.blobs, bucket: b, source: d.source, ignoreETags: d.IgnoreETags, received: new(atomic.Int64)}
	result, err := c.copy(im.life, key)
	if err != nil && im.life.Err() == nil {
		im.log.Warn("an object could not be imported on demand", "bucket", b.Name, "key", key, "cause", err)
	}
	return result, err
}

// demandOf opens a bucket's source, again whenever its record has another.
func (im *Importer) demandOf(b *blobstore.Bucket) (*demand, error) {
	im.mu.Lock()
	defer im.mu.Unlock()
	old, sealed := im.demands[b.ID], b.Config.Import.OnDemand
	if old != nil && bytes.Equal(old.sealed, sealed) {
		return old, nil
	}
	from, err := im.SourceOf(b)
	if err != nil {
		return nil, err
	}
	source, err := s3client.Open(from.Location)
	if err != nil {
		return nil, err
	}
	if old != nil {
		old.source.Close()
	}
	im.demands[b.ID] = &demand{Source: *from, sealed: sealed, source: source, turns: make(chan struct{}, maxFetching)}
	return im.demands[b.ID], nil
}

// SourceOf returns where b's misses are fetched from, or nil.
func (im *Importer) SourceOf(b *blobstore.Bucket) (*Source, error) {
	if b.Config.Import == nil || b.Config.Import.OnDemand == nil {
		return nil, nil
	}
	plain, err := im.secrets.Unseal(b.Config.Import.OnDemand, sealContext(b))
	if err != nil {
		return nil, fmt.Errorf("unseal the import source of %s: %w", b.Name, err)
	}
	from := new(Source)
	return from, json.Unmarshal(plain, from)
}
