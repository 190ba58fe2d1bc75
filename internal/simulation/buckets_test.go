package simulation

import (
	"fmt"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/website"
)

const (
	bucketKind = "bucket"
	objectKind = "object"
	uploadKind = "upload"
	partKind   = "part"

	pageSize = 4 // so that listings have several pages
)

// with runs fn on some existing thing of a kind, if there is one.
func (w *world) with(kind string, fn func(*blobstore.Bucket, name) error) error {
	names := w.now.names(kind)
	if len(names) == 0 {
		return nil
	}
	n := pick(w, names...)
	b, err := w.blobs.Bucket(w.ctx, n.bucket)
	if err != nil {
		return err
	}
	return fn(b, n)
}

func (w *world) createBucket() error {
	n := name{kind: bucketKind, bucket: pick(w, "alpha", "beta")}
	if _, exists := w.now[n]; exists {
		return nil
	}
	f := w.reconfigured(fact{})
	_, err := w.blobs.CreateBucketWith(w.ctx, n.bucket, "owner", f.config())
	return w.commit(err, func(s state) { s[n] = f })
}

func (w *world) configureBucket() error {
	return w.with(bucketKind, func(b *blobstore.Bucket, n name) error {
		f := w.reconfigured(w.now[n])
		err := w.blobs.Configure(w.ctx, b, func(c *blobstore.BucketConfig) error {
			*c = f.config()
			return nil
		})
		return w.commit(err, func(s state) { s[n] = f })
	})
}

// reconfigured returns settings that may follow those of f.
func (w *world) reconfigured(f fact) fact {
	f.note, f.cipher = fmt.Sprint(w.random.Uint32(), ".html"), pick(w, blobstore.Unencrypted, blobstore.Unencrypted, blobstore.StoreKey)
	if !f.lock {
		f.versioning = pick(w, f.versioning, f.versioning, f.versioning, blobstore.VersioningEnabled, blobstore.VersioningEnabled, blobstore.VersioningSuspended)
		f.lock = f.versioning == blobstore.VersioningEnabled && w.oneIn(2)
	}
	return f
}

func (f fact) config() blobstore.BucketConfig {
	c := blobstore.BucketConfig{Website: &website.Config{IndexDocument: f.note}, Encrypt: f.cipher == blobstore.StoreKey, Versioning: f.versioning}
	if f.lock {
		c.Lock = &blobstore.LockConfig{}
	}
	return c
}

func (w *world) deleteBucket() error {
	return w.with(bucketKind, func(b *blobstore.Bucket, n name) error {
		for other := range w.now {
			if other.bucket == n.bucket && other != n {
				return nil
			}
		}
		return w.commit(w.blobs.DeleteBucket(w.ctx, b), func(s state) { delete(s, n) })
	})
}

func (w *world) observeBuckets(found state) error {
	buckets, err := w.blobs.Buckets(w.ctx)
	if err != nil {
		return err
	}
	for _, b := range buckets {
		f := fact{versioning: b.Config.Versioning, lock: b.Config.Lock != nil}
		if b.Config.Encrypt {
			f.cipher = blobstore.StoreKey
		}
		if site := b.Config.Website; site != nil {
			f.note = site.IndexDocument
		}
		found[name{kind: bucketKind, bucket: b.Name}] = f
		for _, observe := range []func(*blobstore.Bucket, state) error{w.observeVersions, w.observeUploads, w.checkListing, w.checkStored} {
			if err := observe(b, found); err != nil {
				return fmt.Errorf("bucket %s: %w", b.Name, err)
			}
		}
	}
	return nil
}

func (w *world) checkStored(b *blobstore.Bucket, found state) error {
	var want blobstore.Stored
	for n, f := range found {
		if n.bucket == b.Name {
			if want.Bytes += f.size; n.kind == objectKind && !f.marker {
				want.Objects++
			}
		}
	}
	got, err := w.blobs.Stored(w.ctx, b)
	if err == nil && got != want {
		err = fmt.Errorf("%w: it counts %+v and holds %+v", errWrong, got, want)
	}
	return err
}
