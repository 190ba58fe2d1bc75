package namespace

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// Info describes a pair.
type Info struct {
	Key        string
	Size       int64
	ETag       string          // opaque and unquoted; every write gives a new one
	Expiration int64           // in seconds since 1970, or 0 for never
	Metadata   json.RawMessage // nil for none
}

// record is a pair as it is stored.
type record struct {
	Info
	namespace uint64
	tag       []byte // the ETag's bytes
	blob      uint64 // or 0 if the value is inline
	inline    []byte
	revision  kvstore.Revision
}

func (r *record) expired(now int64) bool { return r.Expiration != 0 && r.Expiration <= now }

// visible returns what a reader sees of r, which may be nil.
func (r *record) visible(now int64) *Info {
	if r == nil || r.expired(now) {
		return nil
	}
	return &r.Info
}

// stored is what r adds to its namespace's totals.
func (r *record) stored() Stored {
	return Stored{Bytes: int64(len(r.Key)+len(r.Metadata)) + r.Size, Keys: 1}
}

func (r *record) encode() []byte {
	const framingBytes = 48
	w := make(wire.Writer, 0, framingBytes+len(r.Metadata)+len(r.inline))
	w.Int(r.Size)
	w.Bytes(r.tag)
	w.Int(r.Expiration)
	w.Bytes(r.Metadata)
	w.Uint(r.blob)
	w.Bytes(r.inline)
	return w
}

// decodeRecord returns a record whose inline value still lies in entry's.
func decodeRecord(entry kvstore.Entry) (*record, error) {
	r := &record{revision: entry.Revision}
	r.namespace, r.Key = splitNumbered(keyspace.Pair, entry.Key)
	in := wire.NewReader(entry.Value)
	r.Size = in.Int()
	r.ETag = hex.EncodeToString(in.Bytes())
	r.Expiration = in.Int()
	if metadata := in.Bytes(); len(metadata) > 0 {
		r.Metadata = bytes.Clone(metadata)
	}
	r.blob = in.Uint()
	r.inline = in.Bytes()
	if err := in.Finish(); err != nil || r.blob == 0 && r.Size != int64(len(r.inline)) {
		return nil, fmt.Errorf("%w: the record of KV key %q is malformed", kvstore.ErrCorrupt, r.Key)
	}
	return r, nil
}
