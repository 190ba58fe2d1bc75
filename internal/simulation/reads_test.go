package simulation

import (
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
)

const maxReaders = 4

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
	return w.withBody(func(b *blobstore.Bucket, n name, id string) error {
		r, err := w.open(b, n.key, id, w.now[n].cipher)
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

// checkListing compares the plain listing, and reads that name no version, with the newest versions.
func (w *world) checkListing(b *blobstore.Bucket, found state) error {
	want := slices.DeleteFunc(found.names(objectKind), func(n name) bool { return n.bucket != b.Name || n.number > 0 || found[n].marker })
	var got []name
	for opts, more := (blobstore.ListOptions{Limit: pageSize}), true; more; {
		page, err := w.blobs.List(w.ctx, b, opts)
		if err != nil {
			return err
		}
		for _, listed := range page.Objects {
			n := name{kind: objectKind, bucket: b.Name, key: listed.Key}
			o, err := w.blobs.Stat(w.ctx, b, n.key)
			if err != nil {
				return fmt.Errorf("stat %s: %w", n.key, err)
			}
			if f := found[n]; f.size != listed.Size || f != f.withETag(listed.ETag) || f.note != fmt.Sprint(o.Tags) {
				return fmt.Errorf("%w: %+v is listed as %+v, with tags %v", errWrong, f, listed, o.Tags)
			}
			got = append(got, n)
		}
		opts.After, more = page.Next, page.Truncated
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%w: it lists %v and holds %v", errWrong, got, want)
	}
	return nil
}

func (w *world) open(b *blobstore.Bucket, key, version string, cipher blobstore.Cipher) (*blobstore.Reader, error) {
	return w.blobs.OpenVersion(w.ctx, b, key, blobstore.ReadOptions{Version: version, CustomerKey: w.customerKey(cipher)})
}

func (w *world) read(b *blobstore.Bucket, key, version string, cipher blobstore.Cipher) (fact, error) {
	r, err := w.open(b, key, version, cipher)
	if err != nil {
		return fact{}, err
	}
	defer r.Close()
	o, crc := r.Object, crc32.NewIEEE()
	size, err := r.WriteTo(crc)
	return fact{
		size: size, crc: crc.Sum32(), note: fmt.Sprint(o.Tags), cipher: o.Cipher,
		null: o.Version == blobstore.NullVersion, held: o.LegalHold == blobstore.HoldOn, retained: o.Retention.Mode != "",
	}.withETag(o.ETag), err
}
