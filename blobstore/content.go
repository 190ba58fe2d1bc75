package blobstore

import (
	"context"
	"crypto/md5"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/blobstore/internal/crypt"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/sized"
)

// MaxPutBytes bounds one Put, and one part.
const MaxPutBytes = 5 << 30

// Content is bytes to store.
type Content struct {
	Body io.Reader // nil for none
	Size int64     // or -1 if it is not known
	Hash checksum.Plan

	// Verify, if set, can refuse the bytes once they have all arrived.
	Verify func(checksum.Digests) error
}

// written is content that is durable and verified, and which nothing names yet.
type written struct {
	*blob.Pending
	size int64 // in the clear
	md5  [md5.Size]byte
	sum  checksum.Sum
}

// write stores content as one part of an object. The caller must close the result.
func (s *Store) write(ctx context.Context, content Content, key dataKey, part int) (w written, err error) {
	if err := checkPutSize(content.Size); err != nil {
		return w, err
	}
	body := &sized.Reader{Body: content.Body, Declared: content.Size, Mismatch: ErrIncomplete, Limit: checkPutSize}
	hasher := checksum.NewHasherWith(content.Hash, s.md5s.NewMD5())
	if key.cipher == Unencrypted {
		w.Pending, err = s.blobs.Write(ctx, body, content.Size, hasher.Hashes())
	} else {
		w.Pending, err = s.writeSealed(ctx, io.TeeReader(body, hasher), content.Size, key, part)
	}
	if err != nil {
		return w, err
	}
	digests := hasher.Digests()
	if content.Verify != nil {
		if err := content.Verify(digests); err != nil {
			w.Close()
			return w, err
		}
	}
	w.size, w.md5, w.sum = body.Size(), key.etagSum(digests.MD5), digests.Sum
	return w, nil
}

func (s *Store) writeSealed(ctx context.Context, body io.Reader, size int64, key dataKey, part int) (*blob.Pending, error) {
	aead, err := secret.NewCipher(key.secret)
	if err != nil {
		return nil, err
	}
	return s.blobs.Write(ctx, crypt.NewSealer(aead, part, body, size), crypt.SealedSize(size), nil)
}

func checkPutSize(size int64) error {
	if size > MaxPutBytes {
		return fmt.Errorf("%w: one request can carry %d GiB; upload it in parts", ErrTooLarge, MaxPutBytes>>30)
	}
	return nil
}
