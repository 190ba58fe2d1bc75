package vault

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/internal/backup/place"
)

const (
	// ChunkFolder holds the chunks.
	ChunkFolder = "data"

	maxUploads = 4 // each holds a chunk twice over
)

// ID names a chunk. It is a keyed hash, so it tells nothing of the content.
type ID [16]byte

// File returns the name of the chunk's file.
func (id ID) File() string { return fmt.Sprintf("%s/%x/%x", ChunkFolder, id[:1], id[:]) }

// ParseID returns the chunk that a file is, if it is one.
func ParseID(file string) (id ID, ok bool) {
	err := id.UnmarshalText([]byte(path.Base(file)))
	return id, err == nil && id.File() == file
}

// MarshalText gives hex.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText takes hex.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(id[:], text)
	return err
}

func listChunks(ctx context.Context, p place.Place) (map[ID]bool, error) {
	chunks := map[ID]bool{}
	err := p.List(ctx, ChunkFolder, func(name string, _ int64) {
		if id, ok := ParseID(name); ok {
			chunks[id] = true
		}
	})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", p, err)
	}
	return chunks, nil
}

// Writer stores chunks in the background. It is for one goroutine, which must hold a Lock.
type Writer struct {
	vault   *Vault
	ctx     context.Context
	uploads *errgroup.Group
	known   map[ID]bool // true once it needs no writing
	written atomic.Int64
}

// NewWriter returns a Writer, which needs a Wait. With rewrite, it trusts no chunk that is there.
func (v *Vault) NewWriter(ctx context.Context, rewrite bool) (w *Writer, err error) {
	w = &Writer{vault: v, known: map[ID]bool{}}
	if !rewrite {
		if w.known, err = listChunks(ctx, v.Place); err != nil {
			return nil, err
		}
	}
	w.uploads, w.ctx = errgroup.WithContext(ctx)
	w.uploads.SetLimit(maxUploads)
	return w, nil
}

// Has reports whether a chunk is stored, or on its way.
func (w *Writer) Has(id ID) bool { return w.known[id] }

// Add takes over a chunk. Its error may be that of an earlier one.
func (w *Writer) Add(chunk []byte) (ID, error) {
	mac := hmac.New(sha256.New, w.vault.nameKey)
	mac.Write(chunk)
	id := ID(mac.Sum(nil))
	if !w.known[id] {
		w.known[id] = true
		w.uploads.Go(func() error {
			n, err := w.vault.Put(w.ctx, id.File(), chunk)
			w.written.Add(int64(n))
			return err
		})
	}
	return id, context.Cause(w.ctx)
}

// Wait returns once every chunk is durable, with the bytes that were written.
func (w *Writer) Wait() (int64, error) {
	err := w.uploads.Wait()
	return w.written.Load(), err
}
