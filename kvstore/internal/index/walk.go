package index

import (
	"context"
	"fmt"

	"github.com/ledgestore/ledge/internal/drive"
)

// Walker is a cursor over pairs, wherever they are kept.
type Walker interface {
	Seek(key []byte) bool
	Next() bool
	Pair() Pair
	Err() error
}

// Walk visits every pair, and then checks that together they have the digest.
func Walk(ctx context.Context, w Walker, digest Digest, visit func(Pair) error) error {
	var found Digest
	for ok := w.Seek(nil); ok; ok = w.Next() {
		found.Add(w.Pair())
		if err := visit(w.Pair()); err != nil {
			return err
		}
		if found.Count%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	err := w.Err()
	if err == nil && found != digest {
		err = fmt.Errorf("%w: the pairs amount to %+v, and the last commit says %+v", drive.ErrCorrupt, found, digest)
	}
	return err
}
