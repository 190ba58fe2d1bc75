package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	chunkBytes   = 512 << 10
	chunksPerTxn = 8

	sourceMark = "\x00" // ends a version's source map, before its source

	// abandonedAfter is when staged code is taken for the remains of a crash.
	// A deploy that is merely that slow fails, and harms nothing.
	abandonedAfter = time.Hour

	_ = uint(kvstore.MaxValueBytes - chunkBytes)
	_ = uint(kvstore.MaxTxnBytes - (chunksPerTxn+1)*chunkBytes)
)

// ErrNoCode means that a version's code is gone, as it is once the version is no longer kept.
var ErrNoCode = errors.New("the version's code is not in the store")

// staging is the record of code that no version names yet.
type staging struct {
	ID     string    `json:"code"`
	Chunks int       `json:"chunks"`
	Began  time.Time `json:"began"`
}

func (s staging) key() string { return stagingPrefix + s.ID }

func chunkKey(id string, i int) string { return fmt.Sprintf("%s%s%04x", keyspace.ScriptCode, id, i) }

// Code reads the bundle of a version that has one.
func (c *Catalog) Code(ctx context.Context, r *Release) (bundle.Bundle, error) {
	var data []byte
	err := c.meta.Each(ctx, keyspace.ScriptCode+r.CodeID, func(e kvstore.Entry) error {
		data = append(data, e.Value...)
		return nil
	})
	if err == nil && len(data) < r.Size {
		err = ErrNoCode
	}
	if err != nil {
		return bundle.Bundle{}, fmt.Errorf("read script %s: %w", r.Name, err)
	}
	sourceMap, source, _ := bytes.Cut(data[r.Size:], []byte(sourceMark))
	return bundle.Bundle{Code: string(data[:r.Size]), SourceMap: string(sourceMap), Source: string(source)}, nil
}

// stage stores a version's code. The record that it returns is good for discard even on failure.
func (c *Catalog) stage(ctx context.Context, release Release, code bundle.Bundle) (staging, error) {
	chunks := slices.Collect(slices.Chunk([]byte(code.Code+code.SourceMap+sourceMark+code.Source), chunkBytes))
	staged := staging{ID: release.CodeID, Chunks: len(chunks), Began: release.Created}
	txn := new(kvstore.Txn)
	if err := put(txn, staged.key(), staged); err != nil {
		return staged, err
	}
	for i, chunk := range chunks {
		if i > 0 && i%chunksPerTxn == 0 {
			if err := c.meta.Commit(ctx, txn); err != nil {
				return staged, err
			}
			txn = new(kvstore.Txn)
			txn.IfExists(staged.key())
		}
		txn.Put(chunkKey(staged.ID, i), chunk)
	}
	return staged, c.meta.Commit(ctx, txn)
}

// discard frees staged code, unless it has been published or freed already.
func (c *Catalog) discard(ctx context.Context, staged staging) error {
	var txn kvstore.Txn
	txn.IfExists(staged.key())
	txn.Delete(staged.key())
	for i := range staged.Chunks {
		txn.Delete(chunkKey(staged.ID, i))
	}
	if err := c.meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
		return err
	}
	return nil
}

// sweep discards what had been abandoned by now.
func (c *Catalog) sweep(ctx context.Context, now time.Time) error {
	var abandoned []staging
	err := c.meta.Each(ctx, stagingPrefix, func(e kvstore.Entry) error {
		staged, err := decode[staging](e)
		if err == nil && now.Sub(staged.Began) > abandonedAfter {
			abandoned = append(abandoned, *staged)
		}
		return err
	})
	for _, staged := range abandoned {
		err = errors.Join(err, c.discard(ctx, staged))
	}
	return err
}

// dropCode makes txn delete published code.
func (c *Catalog) dropCode(ctx context.Context, txn *kvstore.Txn, id string) error {
	return c.meta.Each(ctx, keyspace.ScriptCode+id, func(chunk kvstore.Entry) error {
		txn.Delete(chunk.Key)
		return nil
	})
}
