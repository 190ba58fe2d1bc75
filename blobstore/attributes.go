package blobstore

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wire"
)

// maxAttributeBytes bounds an object's headers and tags together. It is a
// backstop above the limits of any protocol.
const maxAttributeBytes = 64 << 10

// Attributes is what a writer says about an object.
type Attributes struct {
	Header web.Header // such as content-type and x-amz-meta-*, stored as given
	Tags   []Tag
}

// Tag is one of an object's labels.
type Tag struct{ Key, Value string }

func (a Attributes) check() error {
	size := 0
	for _, f := range a.Header {
		size += len(f.Name) + len(f.Value) + 2
	}
	for _, t := range a.Tags {
		size += len(t.Key) + len(t.Value) + 2
	}
	if size > maxAttributeBytes {
		return fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrAttributesTooLarge, size, maxAttributeBytes)
	}
	return nil
}

func (a Attributes) encode(w *wire.Writer) {
	w.Uint(uint64(len(a.Header)))
	for _, f := range a.Header {
		w.Text(f.Name)
		w.Text(f.Value)
	}
	w.Uint(uint64(len(a.Tags)))
	for _, t := range a.Tags {
		w.Text(t.Key)
		w.Text(t.Value)
	}
}

// decodeAttributes leaves no spare capacity, so that an append by one of the
// record's many readers cannot reach another.
func decodeAttributes(in *wire.Reader) (a Attributes) {
	if n := in.Count(); n > 0 {
		a.Header = make(web.Header, n)
		for i := range a.Header {
			a.Header[i] = web.Field{Name: in.Text(), Value: in.Text()}
		}
	}
	if n := in.Count(); n > 0 {
		a.Tags = make([]Tag, n)
		for i := range a.Tags {
			a.Tags[i] = Tag{Key: in.Text(), Value: in.Text()}
		}
	}
	return a
}
