package backup

import (
	"context"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/wire"
)

// A table is sorted pairs, cut into chunks. The keys decide where, so a change
// to some pairs leaves the other chunks as an earlier backup wrote them.
const (
	meanTableChunkBytes = 256 << 10
	maxTableChunkBytes  = 2 << 20 // and one more pair
)

type pair struct{ key, value []byte }

type tableWriter struct {
	out     *vault.Writer
	chunks  []vault.ID
	current wire.Writer
	pairs   int64
}

func (t *tableWriter) add(key, value []byte) error {
	t.current.Bytes(key)
	t.current.Bytes(value)
	t.pairs++
	if xxh3.Hash(key)%meanTableChunkBytes < uint64(len(key)+len(value)) || len(t.current) >= maxTableChunkBytes {
		return t.flush()
	}
	return nil
}

func (t *tableWriter) flush() error {
	if len(t.current) == 0 {
		return nil
	}
	id, err := t.out.Add(t.current)
	t.chunks, t.current = append(t.chunks, id), nil
	return err
}

// readTable yields a table's pairs, which stay valid. A chunk that cannot be
// read yields an error in place of its pairs.
func readTable(ctx context.Context, v *vault.Vault, chunks []vault.ID) iter.Seq2[pair, error] {
	return func(yield func(pair, error) bool) {
		for _, id := range chunks {
			data, err := v.Get(ctx, id.File())
			if err != nil && !yield(pair{}, err) {
				return
			}
			for in := wire.NewReader(data); in.More(); {
				if p := (pair{in.Bytes(), in.Bytes()}); !yield(p, in.Err()) {
					return
				}
			}
		}
	}
}
