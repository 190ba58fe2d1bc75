package simulation

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
)

const noiseBytes = 6 << 20

func (w *world) newKey() string { return fmt.Sprint("key", w.random.IntN(6)) }

func (w *world) cut(size int) []byte {
	return w.remember(w.noise[w.random.IntN(len(w.noise)-size):][:size])
}

func (w *world) remember(body []byte) []byte {
	w.bodies[crc32.ChecksumIEEE(body)] = body
	return body
}

// newBody is mostly small, at times large enough to leave a segment worth
// compacting, and now and then streamed.
func (w *world) newBody() []byte {
	switch {
	case w.oneIn(60):
		return w.cut(1<<20 + w.random.IntN(256<<10))
	case w.oneIn(10):
		return w.cut(256<<10 + w.random.IntN(64<<10))
	default:
		return w.cut(w.random.IntN(pick(w, 2, 5_000, 5_000, 40_000)))
	}
}

func (w *world) contentOf(body []byte) blobstore.Content {
	return blobstore.Content{Body: bytes.NewReader(body), Size: pick(w, int64(len(body)), int64(len(body)), -1)}
}

func etagOf(body []byte) string { return fmt.Sprintf("%x", md5.Sum(body)) }

// newTags differs every time, so that each write changes something.
func (w *world) newTags() (attributes blobstore.Attributes, note string) {
	tags := []blobstore.Tag{{Key: "tag", Value: fmt.Sprint(w.random.Uint32())}}
	return blobstore.Attributes{Tags: tags}, fmt.Sprint(tags)
}

// newObject chooses how to write to b, and returns what that makes of the object.
func (w *world) newObject(b *blobstore.Bucket) (opts blobstore.PutOptions, f fact) {
	opts.Attributes, f.note = w.newTags()
	asked := pick(w, blobstore.Unencrypted, blobstore.Unencrypted, blobstore.Unencrypted, blobstore.StoreKey, blobstore.CustomerKey)
	opts.Encryption = blobstore.Encryption{Cipher: asked, Key: w.customerKey(asked)}
	f.cipher = cmp.Or(asked, w.now.bucketOf(name{bucket: b.Name}).cipher)
	if f.retained = b.Config.Lock != nil && w.oneIn(2); f.retained {
		opts.Retention = blobstore.Retention{Mode: blobstore.Governance, Until: time.Now().AddDate(100, 0, 0)}
	}
	return opts, f
}

func (w *world) customerKey(cipher blobstore.Cipher) []byte {
	if cipher != blobstore.CustomerKey {
		return nil
	}
	return w.noise[:blobstore.CustomerKeyBytes]
}

// holding returns f with a body. Under a customer's key, no client can foretell an ETag.
func (f fact) holding(body []byte) fact {
	f.size, f.crc = int64(len(body)), crc32.ChecksumIEEE(body)
	return f.withETag(etagOf(body))
}

func (f fact) withETag(etag string) fact {
	if f.cipher != blobstore.CustomerKey {
		f.etag = etag
	}
	return f
}

func (w *world) put() error {
	if len(w.now.names(bucketKind)) == 0 {
		return w.createBucket()
	}
	return w.with(bucketKind, func(b *blobstore.Bucket, _ name) error {
		n, body := name{kind: objectKind, bucket: b.Name, key: w.newKey()}, w.newBody()
		opts, f := w.newObject(b)
		_, err := w.blobs.Put(w.ctx, b, n.key, w.contentOf(body), opts)
		return w.commit(err, func(s state) { s.push(n, f.holding(body)) })
	})
}

func (w *world) deleteObject() error {
	return w.with(objectKind, func(b *blobstore.Bucket, n name) error {
		return w.commit(w.blobs.Delete(w.ctx, b, n.key, nil), func(s state) { s.push(n, fact{marker: true}) })
	})
}

func (w *world) tag() error {
	return w.withBody(func(b *blobstore.Bucket, n name, id string) error {
		attributes, note := w.newTags()
		f := w.now[n]
		f.note = note
		return w.amend(b, n, id, f, func(a *blobstore.Attributes) { a.Tags = attributes.Tags })
	})
}

func (w *world) copyObject() error {
	return w.withBody(func(from *blobstore.Bucket, source name, id string) error {
		return w.with(bucketKind, func(to *blobstore.Bucket, _ name) error {
			original := w.now[source]
			r, err := w.open(from, source.key, id, original.cipher)
			if err != nil {
				return err
			}
			defer r.Close()
			n := name{kind: objectKind, bucket: to.Name, key: w.newKey()}
			opts, f := w.newObject(to)
			if f = f.holding(w.bodies[original.crc]); f.cipher == blobstore.Unencrypted && original.cipher == blobstore.Unencrypted {
				f.etag = original.etag // they share their parts
			}
			_, err = w.blobs.Copy(w.ctx, r, to, n.key, opts, checksum.None)
			return w.commit(err, func(s state) { s.push(n, f) })
		})
	})
}
