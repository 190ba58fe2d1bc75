package crypt

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/ledgestore/ledge/internal/drive"
)

// Layout says where an object's parts lie, in the clear and as stored.
type Layout []extent

type extent struct {
	number            int
	plainAt, sealedAt int64
	plainSize         int64
}

// Append adds the next part, given its stored size.
func (l Layout) Append(number int, sealedSize int64) Layout {
	e := extent{number: number, plainSize: PlainSize(sealedSize)}
	if len(l) > 0 {
		last := l[len(l)-1]
		e.plainAt, e.sealedAt = last.plainAt+last.plainSize, last.sealedAt+SealedSize(last.plainSize)
	}
	return append(l, e)
}

type chunk struct {
	place             []byte
	plainAt, sealedAt int64
	plainSize         int64
}

// chunkAt returns the chunk that holds a byte of the object.
func (l Layout) chunkAt(offset int64) chunk {
	e := l[min(len(l)-1, sort.Search(len(l), func(i int) bool { return l[i].plainAt+l[i].plainSize > offset }))]
	index := (offset - e.plainAt) / chunkBytes
	rest := e.plainSize - index*chunkBytes
	return chunk{
		place:   place(e.number, index, rest <= chunkBytes),
		plainAt: e.plainAt + index*chunkBytes, sealedAt: e.sealedAt + index*sealedBytes,
		plainSize: max(0, min(rest, chunkBytes)),
	}
}

// Cover returns the stored range that is needed to read a range of the object.
func (l Layout) Cover(offset, length int64) (sealedOffset, sealedLength int64) {
	if length == 0 {
		return 0, 0
	}
	first, last := l.chunkAt(offset), l.chunkAt(offset+length-1)
	return first.sealedAt, last.sealedAt + last.plainSize + overheadBytes - first.sealedAt
}

// Source is stored bytes, of which some can be passed over.
type Source interface {
	io.Reader
	Narrow(offset, length int64)
	Len() int64
	Close()
}

// Reader reads a range of an object in the clear. It gives out no byte before
// that byte's chunk has been authenticated.
type Reader struct {
	aead     cipher.AEAD
	layout   Layout
	source   Source
	sourceAt int64
	at, left int64
	room     []byte
	plain    []byte // the chunk that was opened last,
	plainAt  int64  // and where it starts
}

// NewReader returns a Reader of a range, given a source of what Cover said.
func NewReader(aead cipher.AEAD, l Layout, source Source, offset, length int64) *Reader {
	sourceAt, _ := l.Cover(offset, length)
	return &Reader{aead: aead, layout: l, source: source, sourceAt: sourceAt, at: offset, left: length}
}

// Len returns the number of bytes left.
func (r *Reader) Len() int64 { return r.left }

// Narrow limits the reader to a range of what is left.
func (r *Reader) Narrow(offset, length int64) {
	offset = min(max(offset, 0), r.left)
	r.at, r.left = r.at+offset, min(max(length, 0), r.left-offset)
}

// Prime opens the next chunk, so that a failure shows before anything is promised.
func (r *Reader) Prime() error {
	if r.left == 0 || r.at < r.plainAt+int64(len(r.plain)) {
		return nil
	}
	c := r.layout.chunkAt(r.at)
	if skip := c.sealedAt - r.sourceAt; skip > 0 {
		r.source.Narrow(skip, r.source.Len())
	}
	size := int(c.plainSize) + overheadBytes
	if cap(r.room) < size {
		r.room = make([]byte, size)
	}
	n, err := io.ReadFull(r.source, r.room[:size])
	r.sourceAt, r.plain = max(r.sourceAt, c.sealedAt)+int64(n), nil
	if err == nil {
		r.plain, err = r.aead.Open(r.room[:0], nil, r.room[:size], c.place)
	} else if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err // such as a node that is away, which is no damage
	}
	if err != nil { // as text, so that an early io.EOF cannot pass for the end
		return fmt.Errorf("%w: decrypt the chunk at byte %d: %s", drive.ErrCorrupt, c.plainAt, err.Error())
	}
	r.plainAt = c.plainAt
	return nil
}

func (r *Reader) ready() []byte {
	data := r.plain[r.at-r.plainAt:]
	return data[:min(int64(len(data)), r.left)]
}

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	if err := r.Prime(); err != nil {
		return 0, err
	}
	n := copy(p, r.ready())
	r.Narrow(int64(n), r.left)
	return n, nil
}

// WriteTo implements io.WriterTo.
func (r *Reader) WriteTo(w io.Writer) (written int64, err error) {
	for r.left > 0 && err == nil {
		if err = r.Prime(); err == nil {
			var n int
			n, err = w.Write(r.ready())
			r.Narrow(int64(n), r.left)
			written += int64(n)
		}
	}
	return written, err
}

// Close closes the source.
func (r *Reader) Close() { r.source.Close() }
