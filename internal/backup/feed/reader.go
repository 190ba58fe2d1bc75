package feed

import (
	"encoding/json"
	"io"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/wire"
)

// Reader is the client's end of a feed. Call Records, and then Offer and Accept
// in turn until there is no offer.
type Reader struct {
	Header

	conn   io.ReadWriter
	buffer []byte
	unread []byte // of accepted blobs
}

// NewReader has the server take its moment, and reads the header.
func NewReader(conn io.ReadWriter) (*Reader, error) {
	if err := writeFrame(conn, content, nil); err != nil {
		return nil, lost(err)
	}
	r := &Reader{conn: conn}
	payload, err := r.next()
	if err != nil {
		return nil, err
	}
	return r, json.Unmarshal(payload, &r.Header)
}

// Records visits the metadata in order, and returns the size of all the blobs.
// A key and its value are valid only during the call.
func (r *Reader) Records(visit func(key, value []byte) error) (blobBytes int64, _ error) {
	for {
		batch, err := r.next()
		if err != nil {
			return 0, err
		}
		if len(batch) == 0 {
			break
		}
		for in := wire.NewReader(batch); in.More(); {
			key, value := in.Bytes(), in.Bytes()
			if err := in.Err(); err != nil {
				return 0, err
			}
			if err := visit(key, value); err != nil {
				return 0, err
			}
		}
	}
	total, err := r.next()
	if err != nil {
		return 0, err
	}
	in := wire.NewReader(total)
	blobBytes = in.Int()
	return blobBytes, in.Finish()
}

// Offer returns the next blobs in the order of their ids, or none at the end.
func (r *Reader) Offer() (page []blobstore.Blob, _ error) {
	payload, err := r.next()
	if err != nil {
		return nil, err
	}
	in := wire.NewReader(payload)
	for in.More() {
		page = append(page, blobstore.Blob{ID: in.Uint(), Refs: in.Uint(), Size: in.Int()})
	}
	return page, in.Finish()
}

// Accept says which of the blobs on offer are wanted. All their bytes must then be read.
func (r *Reader) Accept(wanted []bool) error {
	var flags wire.Writer
	for _, flag := range wanted {
		flags.Bool(flag)
	}
	return writeFrame(r.conn, content, flags)
}

// Read gives the accepted blobs, end to end.
func (r *Reader) Read(p []byte) (n int, err error) {
	if len(r.unread) == 0 {
		if r.unread, err = r.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *Reader) next() (_ []byte, err error) {
	if err := writeFrame(r.conn, content, nil); err != nil {
		return nil, lost(err)
	}
	r.buffer, err = readFrame(r.conn, r.buffer, maxFrameBytes)
	return r.buffer, err
}
