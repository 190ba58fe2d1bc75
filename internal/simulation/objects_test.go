package simulation

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
)

const (
	noiseBytes = 6 << 20
	maxReaders = 4
)

func (w *world) newKey() string { return fmt.Sprint("key", w.random.IntN(6)) }

func (w *world) cut(size int) []byte { return w.noise[w.random.IntN(len(w.noise)-size):][:size] }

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

func (w *world) put() error {
	if len(w.now.names(bucketKind)) == 0 {
		return w.createBucket()
	}
	return w.with(bucketKind, func(b *blobstore.Bucket, _ name) error {
		n, body := name{kind: objectKind, bucket: b.Name, key: w.newKey()}, w.newBody()
		attributes, note := w.newTags()
		_, err := w.blobs.Put(w.ctx, b, n.key, w.contentOf(body), blobstore.PutOptions{Attributes: attributes})
		return w.commit(err, func(s state) { s[n] = fact{int64(len(body)), crc32.ChecksumIEEE(body), etagOf(body), note} })
	})
}

func (w *world) deleteObject() error {
	return w.with(objectKind, func(b *blobstore.Bucket, n name) error {
		return w.commit(w.blobs.Delete(w.ctx, b, n.key, nil), func(s state) { delete(s, n) })
	})
}

func (w *world) tag() error {
	return w.with(objectKind, func(b *blobstore.Bucket, n name) error {
		attributes, note := w.newTags()
		f := w.now[n]
		f.note = note
		return w.commit(w.blobs.SetTags(w.ctx, b, n.key, attributes.Tags), func(s state) { s[n] = f })
	})
}

func (w *world) copyObject() error {
	return w.with(objectKind, func(from *blobstore.Bucket, source name) error {
		return w.with(bucketKind, func(to *blobstore.Bucket, _ name) error {
			r, err := w.blobs.Open(w.ctx, from, source.key, nil)
			if err != nil {
				return err
			}
			defer r.Close()
			n, f := name{kind: objectKind, bucket: to.Name, key: w.newKey()}, w.now[source]
			var opts blobstore.PutOptions
			opts.Attributes, f.note = w.newTags()
			_, err = w.blobs.Copy(w.ctx, r, to, n.key, opts, checksum.None)
			return w.commit(err, func(s state) { s[n] = f })
		})
	})
}

// heldReader is a download that goes on while the store changes.
type heldReader struct {
	*blobstore.Reader
	crc    hash.Hash32 // of what has been read
	want   fact
	upsets int // when it began
}

func (w *world) openReader() error {
	if len(w.readers) == maxReaders {
		return w.finishReader()
	}
	return w.with(objectKind, func(b *blobstore.Bucket, n name) error {
		r, err := w.blobs.Open(w.ctx, b, n.key, nil)
		if err != nil {
			return err
		}
		held := heldReader{r, crc32.NewIEEE(), w.now[n], w.upsets}
		w.readers = append(w.readers, held)
		_, err = io.CopyN(held.crc, r, pick(w, 0, r.Len()/3))
		return err
	})
}

func (w *world) finishReader() error {
	if len(w.readers) == 0 {
		return nil
	}
	r := w.readers[0]
	defer r.Close()
	w.readers = slices.Delete(w.readers, 0, 1)
	_, err := r.WriteTo(r.crc)
	switch {
	case err == nil && r.crc.Sum32() != r.want.crc:
		return fmt.Errorf("%w: a reader of %s gave other bytes", errWrong, r.Object.Key)
	case r.upsets != w.upsets: // nothing heals bytes that have been deleted or moved
		return nil
	}
	return err
}

func (w *world) observeObjects(b *blobstore.Bucket, found state) error {
	for opts := (blobstore.ListOptions{Limit: pageSize}); ; {
		page, err := w.blobs.List(w.ctx, b, opts)
		if err != nil {
			return err
		}
		for _, listed := range page.Objects {
			f, err := w.read(b, listed.Key)
			if err != nil {
				return fmt.Errorf("read %s: %w", listed.Key, err)
			}
			if f.size != listed.Size || f.etag != listed.ETag {
				return fmt.Errorf("%w: %+v is listed as %+v", errWrong, f, listed)
			}
			found[name{kind: objectKind, bucket: b.Name, key: listed.Key}] = f
		}
		if opts.After = page.Next; !page.Truncated {
			return nil
		}
	}
}

func (w *world) read(b *blobstore.Bucket, key string) (fact, error) {
	r, err := w.blobs.Open(w.ctx, b, key, nil)
	if err != nil {
		return fact{}, err
	}
	defer r.Close()
	crc := crc32.NewIEEE()
	size, err := r.WriteTo(crc)
	return fact{size, crc.Sum32(), r.Object.ETag, fmt.Sprint(r.Object.Tags)}, err
}
