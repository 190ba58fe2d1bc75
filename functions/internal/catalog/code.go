package catalog

import (
	"context"
	"encoding/json"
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

	// abandonedAfter is when staged code is taken for the remains of a crash.
	// A deploy that is merely that slow fails, and harms nothing.
	abandonedAfter = time.Hour

	_ = uint(kvstore.MaxValueBytes - chunkBytes)
	_ = uint(kvstore.MaxTxnBytes - (chunksPerTxn+1)*chunkBytes)
)

// ErrNoCode means that a version's code is gone, as it is once the version is no longer kept.
var ErrNoCode = errors.New("the version's code is not in the store")

// staging is the record of code that no script names yet.
type staging struct {
	Version string    `json:"version"`
	Chunks  int       `json:"chunks"`
	Began   time.Time `json:"began"`
}

func (s staging) key() string { return stagingPrefix + s.Version }

func chunkKey(version string, i int) string {
	return fmt.Sprintf("%s%s%04x", keyspace.ScriptCode, version, i)
}

// Code reads a version's bundle.
func (c *Catalog) Code(ctx context.Context, script *Script) (bundle.Bundle, error) {
	var data []byte
	err := c.meta.Each(ctx, keyspace.ScriptCode+script.Version, func(e kvstore.Entry) error {
		data = append(data, e.Value...)
		return nil
	})
	if err == nil && len(data) < script.Size {
		err = ErrNoCode
	}
	if err != nil {
		return bundle.Bundle{}, fmt.Errorf("read script %s: %w", script.Name, err)
	}
	return bundle.Bundle{Code: string(data[:script.Size]), SourceMap: string(data[script.Size:])}, nil
}

// stage stores a version's code. The record that it returns is good for discard even on failure.
func (c *Catalog) stage(ctx context.Context, script Script, code bundle.Bundle) (staging, error) {
	chunks := slices.Collect(slices.Chunk([]byte(code.Code+code.SourceMap), chunkBytes))
	staged := staging{Version: script.Version, Chunks: len(chunks), Began: script.Deployed}
	record, err := json.Marshal(staged)
	if err != nil {
		return staged, err
	}
	txn := new(kvstore.Txn)
	txn.Put(staged.key(), record)
	for i, chunk := range chunks {
		if i > 0 && i%chunksPerTxn == 0 {
			if err := c.meta.Commit(ctx, txn); err != nil {
				return staged, err
			}
			txn = new(kvstore.Txn)
			txn.IfExists(staged.key())
		}
		txn.Put(chunkKey(staged.Version, i), chunk)
	}
	return staged, c.meta.Commit(ctx, txn)
}

// discard frees staged code, unless it has been published or freed already.
func (c *Catalog) discard(ctx context.Context, staged staging) error {
	var txn kvstore.Txn
	txn.IfExists(staged.key())
	txn.Delete(staged.key())
	for i := range staged.Chunks {
		txn.Delete(chunkKey(staged.Version, i))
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
		var staged staging
		if err := json.Unmarshal(e.Value, &staged); err != nil {
			return fmt.Errorf("decode staging record %q: %w", e.Key, err)
		}
		if now.Sub(staged.Began) > abandonedAfter {
			abandoned = append(abandoned, staged)
		}
		return nil
	})
	for _, staged := range abandoned {
		err = errors.Join(err, c.discard(ctx, staged))
	}
	return err
}

// dropCode makes txn delete a published version's chunks.
func (c *Catalog) dropCode(ctx context.Context, txn *kvstore.Txn, version string) error {
	return c.meta.Each(ctx, keyspace.ScriptCode+version, func(chunk kvstore.Entry) error {
		txn.Delete(chunk.Key)
		return nil
	})
}
