package feed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
)

// sender is the server's end of a feed.
type sender struct {
	conn   net.Conn
	frozen *blobstore.Frozen
	batch  wire.Writer
	broken bool // the connection has failed
}

func (s *sender) records(ctx context.Context) error {
	err := s.frozen.Records(ctx, func(key string, value []byte) error {
		if key == keyspace.Backup { // it changes with every backup, and a restore starts its own
			return nil
		}
		s.batch.Text(key)
		s.batch.Bytes(value)
		return s.flushAt(batchBytes)
	})
	if err == nil {
		err = s.flushAt(1)
	}
	if err == nil {
		err = s.flush()
	}
	if err != nil {
		return err
	}
	s.batch.Int(s.frozen.Bytes())
	return s.flush()
}

func (s *sender) blobs(ctx context.Context) error {
	var page []blobstore.Blob
	err := s.frozen.Blobs(func(b blobstore.Blob) (err error) {
		if page = append(page, b); len(page) == pageBlobs {
			err, page = s.offer(ctx, page), page[:0]
		}
		return err
	})
	if err == nil && len(page) > 0 {
		err = s.offer(ctx, page)
	}
	if err != nil {
		return err
	}
	return s.flush()
}

// offer sends a page, and then the blobs in it that the client wants.
func (s *sender) offer(ctx context.Context, page []blobstore.Blob) error {
	for _, b := range page {
		s.batch.Uint(b.ID)
		s.batch.Uint(b.Refs)
		s.batch.Int(b.Size)
	}
	if err := s.flush(); err != nil {
		return err
	}
	wanted, err := s.receive()
	if err != nil {
		return err
	}
	if len(wanted) != len(page) {
		return errors.New("the client's answer does not fit the page")
	}
	for i, b := range page {
		if wanted[i] == 0 {
			continue
		}
		if err := s.blob(ctx, b); err != nil {
			return err
		}
	}
	return s.flushAt(1)
}

func (s *sender) blob(ctx context.Context, b blobstore.Blob) error {
	body, err := s.frozen.Open(ctx, b)
	if err == nil {
		defer body.Close()
		_, err = body.WriteTo(s)
	}
	if err != nil && !s.broken {
		return fmt.Errorf("read blob %x: %w; ledge scrub names what is beyond repair, which must be deleted or stored again", b.ID, err)
	}
	return err
}

// Write adds bytes of blobs to the batch.
func (s *sender) Write(p []byte) (int, error) {
	s.batch = append(s.batch, p...)
	return len(p), s.flushAt(batchBytes)
}

func (s *sender) flushAt(size int) error {
	if len(s.batch) < size {
		return nil
	}
	return s.flush()
}

func (s *sender) flush() error {
	payload := s.batch
	s.batch = s.batch[:0]
	return s.frame(content, payload)
}

// frame sends one, once the client is ready for it.
func (s *sender) frame(kind byte, payload []byte) error {
	if _, err := s.receive(); err != nil {
		return err
	}
	err := writeFrame(s.conn, kind, payload)
	s.broken = err != nil
	return err
}

func (s *sender) receive() ([]byte, error) {
	_ = s.conn.SetReadDeadline(time.Now().Add(patience)) // fails only if the read will
	payload, err := readFrame(s.conn, nil, pageBlobs)
	s.broken = err != nil
	return payload, err
}
