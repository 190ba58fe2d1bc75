package backup

import (
	"context"
	"encoding/binary"
	"iter"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/wire"
)

const blobKeyBytes = 8

// entry is a row of the table of blobs.
type entry struct {
	blobstore.Blob
	spans []span
}

// span is some of a blob's bytes.
type span struct {
	chunk          vault.ID
	offset, length int64
}

func (e entry) encode() (key, value []byte) {
	var w wire.Writer
	w.Uint(e.Refs)
	for _, s := range e.spans {
		w.Bytes(s.chunk[:])
		w.Int(s.offset)
		w.Int(s.length)
	}
	return binary.BigEndian.AppendUint64(nil, e.ID), w
}

func decodeEntry(p pair) (e entry, _ error) {
	if len(p.key) != blobKeyBytes {
		return e, wire.ErrMalformed
	}
	in := wire.NewReader(p.value)
	e.ID, e.Refs = binary.BigEndian.Uint64(p.key), in.Uint()
	for in.More() {
		var s span
		copy(s.chunk[:], in.Bytes())
		s.offset, s.length = int64(in.AtMost(packBytes)), int64(in.AtMost(packBytes))
		e.spans, e.Size = append(e.spans, s), e.Size+s.length
	}
	return e, in.Finish()
}

// entries yields a backup's blobs by id, and errors as readTable does.
func (m manifest) entries(ctx context.Context, v *vault.Vault) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for p, err := range readTable(ctx, v, m.BlobTable) {
			var e entry
			if err == nil {
				e, err = decodeEntry(p)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}
