package blobstore

import (
	"context"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/checksum"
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

// write makes content durable and verifies it. The caller must close the blob.
func (s *Store) write(ctx context.Context, content Content) (*blob.Pending, checksum.Digests, error) {
	var digests checksum.Digests
	if content.Size > MaxPutBytes {
		return nil, digests, errOverPutLimit()
	}
	body := &measuredBody{body: content.Body, declared: content.Size}
	hasher := checksum.NewHasher(content.Hash)
	pending, err := s.blobs.Write(ctx, body, content.Size, hasher.Hashes())
	if err != nil {
		return nil, digests, err
	}
	if digests = hasher.Digests(); content.Verify != nil {
		if err := content.Verify(digests); err != nil {
			pending.Close()
			return nil, digests, err
		}
	}
	return pending, digests, nil
}

// measuredBody fails a body that is longer or shorter than it may be.
type measuredBody struct {
	body     io.Reader
	declared int64
	read     int64
}

func (m *measuredBody) limit() int64 {
	if m.declared < 0 {
		return MaxPutBytes
	}
	return m.declared
}

func (m *measuredBody) Read(p []byte) (n int, err error) {
	if err = io.EOF; m.body != nil {
		n, err = m.body.Read(p)
	}
	m.read += int64(n)
	switch {
	case m.read > m.limit() && m.declared < 0:
		return n, errOverPutLimit()
	case m.read > m.limit():
		return n, fmt.Errorf("%w: it has more than %d bytes", ErrIncomplete, m.declared)
	case err == io.EOF && m.read < m.declared:
		return n, fmt.Errorf("%w: it has %d of %d bytes", ErrIncomplete, m.read, m.declared)
	}
	return n, err
}

func errOverPutLimit() error {
	return fmt.Errorf("%w: one request can carry %d GiB; upload it in parts", ErrTooLarge, MaxPutBytes>>30)
}
