package kvstore

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// record is a batch as the journal holds it. Its values are resolved, so
// replaying needs no conditions and no arithmetic.
type record struct {
	digest  index.Digest // of all live pairs once it is applied
	changes []change
}

type change struct {
	key, value []byte
	deleted    bool
}

func (r record) encode() []byte {
	size := 4 * stepOverheadBytes
	for _, c := range r.changes {
		size += len(c.key) + len(c.value) + stepOverheadBytes
	}
	w := make(wire.Writer, 0, size)
	encodeDigest(&w, r.digest)
	for _, c := range r.changes {
		w.Bytes(c.key)
		w.Bool(c.deleted)
		if !c.deleted {
			w.Bytes(c.value)
		}
	}
	return w
}

// decodeRecord returns a record that aliases payload.
func decodeRecord(payload []byte) (record, error) {
	in := wire.NewReader(payload)
	r := record{digest: decodeDigest(&in)}
	for in.More() {
		c := change{key: in.Bytes(), deleted: in.Bool()}
		if !c.deleted {
			c.value = in.Bytes()
		}
		r.changes = append(r.changes, c)
	}
	if err := in.Finish(); err != nil {
		return record{}, fmt.Errorf("%w: journal: %w", ErrCorrupt, err)
	}
	return r, nil
}

func (r record) write(w *index.Writer, revision uint64) {
	for _, c := range r.changes {
		if c.deleted {
			w.Delete(c.key, revision)
		} else {
			w.Put(index.Pair{Key: c.key, Value: c.value, Revision: revision})
		}
	}
}

// A snapshot's record is the whole snapshot's digest, then some of its pairs.

func encodePair(w *wire.Writer, p index.Pair) {
	w.Bytes(p.Key)
	w.Uint(p.Revision)
	w.Bytes(p.Value)
}

// decodePairs passes each pair of a snapshot's record to fn.
func decodePairs(payload []byte, fn func(index.Pair)) (index.Digest, error) {
	in := wire.NewReader(payload)
	digest := decodeDigest(&in)
	for in.More() {
		if p := (index.Pair{Key: in.Bytes(), Revision: in.Uint(), Value: in.Bytes()}); in.Err() == nil {
			fn(p)
		}
	}
	if err := in.Finish(); err != nil {
		return digest, fmt.Errorf("%w: snapshot: %w", ErrCorrupt, err)
	}
	return digest, nil
}

func encodeDigest(w *wire.Writer, d index.Digest) {
	w.Uint(d.Count)
	w.Uint(d.Bytes)
	w.Uint(d.Sum)
}

func decodeDigest(in *wire.Reader) index.Digest {
	return index.Digest{Count: in.Uint(), Bytes: in.Uint(), Sum: in.Uint()}
}
