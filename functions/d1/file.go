package d1

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// file is SQL on its way in or out. It rests in a blob, so that a slow client
// never keeps a database waiting. Its name is a secret, and all that it takes to
// send or fetch it.
type file struct {
	Expires time.Time `json:"expires"`
	Upload  bool      `json:"upload,omitempty"`
	Waiting bool      `json:"waiting,omitempty"` // to be uploaded
	Blob    uint64    `json:"blob,omitempty"`    // 0 if it has no bytes
	Size    int64     `json:"size,omitempty"`
	Import  string    `json:"import,omitempty"` // in a cluster, the id of the transfer that has taken it

	name     string
	revision kvstore.Revision
}

const maxFileName = 64

func filesOf(db Database) string { return fmt.Sprintf("%016x-", db.Namespace) }

func decodeFile(e kvstore.Entry) (file, error) {
	f, err := decode[file](e)
	f.name, f.revision = strings.TrimPrefix(e.Key, filePrefix), e.Revision
	return f, err
}

func (s *Store) files(ctx context.Context, prefix string) (all []file, _ error) {
	err := s.cfg.Meta.Each(ctx, filePrefix+prefix, func(e kvstore.Entry) error {
		f, err := decodeFile(e)
		all = append(all, f)
		return err
	})
	return all, err
}

func (s *Store) file(ctx context.Context, name string) (file, error) {
	entry, err := s.cfg.Meta.Get(ctx, filePrefix+name[:min(len(name), maxFileName)])
	if errors.Is(err, kvstore.ErrNotFound) {
		return file{}, ErrNoFile
	} else if err != nil {
		return file{}, err
	}
	f, err := decodeFile(entry)
	if err == nil && !s.cfg.Now().Before(f.Expires) {
		return file{}, ErrNoFile
	}
	return f, err
}

// newFile returns one that has yet to be saved, and makes room for it.
func (s *Store) newFile(ctx context.Context, db Database) (file, error) {
	all, err := s.files(ctx, filesOf(db))
	if err != nil {
		return file{}, err
	}
	slices.SortFunc(all, func(a, b file) int { return a.Expires.Compare(b.Expires) })
	for ; len(all) >= limits.Dumps && err == nil; all = all[1:] {
		err = s.free(ctx, all[0])
	}
	return file{name: filesOf(db) + rand.Text()}, err
}

// save commits txn with f, unless f has changed since it was read.
func (s *Store) save(ctx context.Context, txn *kvstore.Txn, f file) error {
	f.Expires = s.cfg.Now().Add(limits.DumpLifetime).UTC()
	value, err := json.Marshal(f)
	if err != nil {
		return err
	}
	txn.IfRevision(filePrefix+f.name, f.revision)
	txn.Put(filePrefix+f.name, value)
	if err := s.cfg.Meta.Commit(ctx, txn); !errors.Is(err, kvstore.ErrConflict) {
		return err
	}
	return ErrNoFile
}

func (s *Store) fill(ctx context.Context, f file, content io.Reader, size int64) error {
	const endless = 1 << 62
	counted := &io.LimitedReader{R: content, N: endless}
	blob, err := s.cfg.Blobs.Write(ctx, counted, size)
	if err != nil {
		return err
	}
	defer blob.Close()
	f.Waiting, f.Blob, f.Size = false, blob.ID(), endless-counted.N
	var txn kvstore.Txn
	if err := blob.Link(ctx, &txn); err != nil {
		return err
	}
	return s.save(ctx, &txn, f)
}

func (s *Store) free(ctx context.Context, f file) error {
	var txn kvstore.Txn
	txn.IfRevision(filePrefix+f.name, f.revision)
	txn.Delete(filePrefix + f.name)
	if f.Blob != 0 {
		if err := s.cfg.Blobs.Release(ctx, &txn, f.Blob); err != nil {
			return err
		}
	}
	if err := s.cfg.Meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
		return err
	}
	return nil // another has freed it, or Collect will
}

// Collect frees the files that have expired.
func (s *Store) Collect(ctx context.Context) error {
	all, err := s.files(ctx, "")
	for _, f := range all {
		if err == nil && !s.cfg.Now().Before(f.Expires) {
			err = s.free(ctx, f)
		}
	}
	return err
}

func (s *Store) open(ctx context.Context, f file) (io.ReadCloser, error) {
	if f.Blob == 0 {
		return http.NoBody, nil
	}
	reader, err := s.cfg.Blobs.Open(ctx, f.Blob, f.Size)
	return blobBody{reader}, err
}

type blobBody struct{ namespace.BlobReader }

func (b blobBody) Close() error {
	b.BlobReader.Close()
	return nil
}
