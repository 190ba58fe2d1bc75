package simulation

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
)

// A key has one upload at a time, so that the model can name an upload whose id
// was never returned.
func (w *world) createUpload() error {
	return w.with(bucketKind, func(b *blobstore.Bucket, _ name) error {
		n := name{kind: uploadKind, bucket: b.Name, key: w.newKey()}
		if _, exists := w.now[n]; exists {
			return nil
		}
		attributes, note := w.newTags()
		asked := pick(w, blobstore.Unencrypted, blobstore.Unencrypted, blobstore.StoreKey)
		_, err := w.blobs.CreateUpload(w.ctx, b, n.key, blobstore.UploadOptions{Attributes: attributes, Encryption: blobstore.Encryption{Cipher: asked}})
		return w.commit(err, func(s state) { s[n] = fact{note: note, cipher: cmp.Or(asked, s.bucketOf(n).cipher)} })
	})
}

func (w *world) withUpload(fn func(*blobstore.Bucket, *blobstore.Upload, name) error) error {
	return w.with(uploadKind, func(b *blobstore.Bucket, n name) error {
		page, err := w.blobs.ListUploads(w.ctx, b, blobstore.ListOptions{Prefix: n.key, Limit: 2}, "")
		if err != nil {
			return err
		}
		if len(page.Uploads) != 1 {
			return fmt.Errorf("%w: %v has %d uploads", errWrong, n, len(page.Uploads))
		}
		return fn(b, page.Uploads[0], n)
	})
}

func (w *world) putPart() error {
	return w.withUpload(func(b *blobstore.Bucket, u *blobstore.Upload, _ name) error {
		n, body := name{partKind, b.Name, u.Key, 1 + w.random.IntN(3)}, w.newBody()
		if n.number == 1 && w.oneIn(20) {
			body = w.cut(blobstore.MinPartBytes)
		}
		f := fact{size: int64(len(body)), etag: etagOf(body)}
		w.parts[f.etag] = body
		_, err := w.blobs.PutPart(w.ctx, b, u, n.number, w.contentOf(body))
		return w.commit(err, func(s state) { s[n] = f })
	})
}

func (n name) isPartOf(upload name) bool {
	return n.kind == partKind && n.bucket == upload.bucket && n.key == upload.key
}

func (s state) endUpload(upload name) {
	maps.DeleteFunc(s, func(n name, _ fact) bool { return n == upload || n.isPartOf(upload) })
}

// chooseParts takes parts up to the first that is too small for another to
// follow, and returns the object that they make.
func (w *world) chooseParts(upload name) (choices []blobstore.PartChoice, object fact) {
	var body []byte
	etags := md5.New()
	for _, n := range slices.DeleteFunc(w.now.names(partKind), func(n name) bool { return !n.isPartOf(upload) }) {
		part := w.now[n]
		choices = append(choices, blobstore.PartChoice{Number: n.number, ETag: part.etag})
		sum, _ := hex.DecodeString(part.etag)
		etags.Write(sum)
		body = append(body, w.parts[part.etag]...)
		if part.size < blobstore.MinPartBytes {
			break
		}
	}
	return choices, w.now[upload].holding(w.remember(body)).withETag(fmt.Sprintf("%x-%d", etags.Sum(nil), len(choices)))
}

func (w *world) completeUpload() error {
	return w.withUpload(func(b *blobstore.Bucket, u *blobstore.Upload, n name) error {
		choices, object := w.chooseParts(n)
		if len(choices) == 0 {
			return nil
		}
		a, err := w.blobs.Assemble(w.ctx, b, u.Key, u.ID, choices)
		if err != nil {
			return err
		}
		_, err = w.blobs.Complete(w.ctx, b, u.Key, a, blobstore.PutOptions{Attributes: u.Attributes})
		return w.commit(err, func(s state) {
			s.endUpload(n)
			s.push(name{kind: objectKind, bucket: b.Name, key: u.Key}, object)
		})
	})
}

func (w *world) abortUpload() error {
	return w.withUpload(func(b *blobstore.Bucket, u *blobstore.Upload, n name) error {
		return w.commit(w.blobs.AbortUpload(w.ctx, b, u), func(s state) { s.endUpload(n) })
	})
}

func (w *world) observeUploads(b *blobstore.Bucket, found state) error {
	page, err := w.blobs.ListUploads(w.ctx, b, blobstore.ListOptions{Limit: blobstore.MaxPageSize}, "")
	if err != nil {
		return err
	}
	for _, u := range page.Uploads {
		found[name{kind: uploadKind, bucket: b.Name, key: u.Key}] = fact{note: fmt.Sprint(u.Tags), cipher: u.Encryption.Cipher}
		parts, _, err := w.blobs.ListParts(w.ctx, b, u, 0, blobstore.MaxPageSize)
		if err != nil {
			return err
		}
		for _, p := range parts {
			found[name{partKind, b.Name, u.Key, p.Number}] = fact{size: p.Size, etag: p.ETag}
		}
	}
	return nil
}
