package assets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/ledgestore/ledge/internal/sized"
	"github.com/ledgestore/ledge/kvstore"
)

const maxTypeBytes = 255

// Upload is a manifest whose files are being stored.
type Upload struct {
	ID      string   `json:"id"`
	Missing []string `json:"missing"` // the hashes to Put, in order
}

// Begin starts an upload. The files that it does not ask for are kept for it.
func (s *Store) Begin(ctx context.Context, script string, files Manifest) (Upload, error) {
	paths, err := files.byHash()
	if err != nil {
		return Upload{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	id, err := s.save(ctx, new(kvstore.Txn), script, document{Files: files})
	if err != nil {
		return Upload{}, err
	}
	missing, err := s.missing(ctx, script, paths)
	return Upload{ID: id, Missing: missing}, err
}

func (s *Store) missing(ctx context.Context, script string, paths map[string]string) ([]string, error) {
	wanted, prefix := maps.Clone(paths), fileKey(script, "")
	err := s.meta.Each(ctx, prefix, func(e kvstore.Entry) error {
		delete(wanted, e.Key[len(prefix):])
		return nil
	})
	return slices.Sorted(maps.Keys(wanted)), err
}

// Put stores one file of an upload, even if it is there, which mends one that was lost.
// An empty contentType is served as none.
func (s *Store) Put(ctx context.Context, script, upload, hash, contentType string, content io.Reader) error {
	site, err := s.Site(ctx, script, upload)
	if err != nil {
		return err
	}
	path, listed := site.paths()[hash]
	size := site.files[path].Size
	switch {
	case !listed:
		return fmt.Errorf("%w: the manifest has no file with the hash %.40q", ErrInvalid, hash)
	case len(contentType) > maxTypeBytes || !httpguts.ValidHeaderFieldValue(contentType):
		return fmt.Errorf("%w: the content type %.80q is not a header value of at most %d bytes", ErrInvalid, contentType, maxTypeBytes)
	}
	var txn kvstore.Txn
	s.Hold(&txn, script, upload)
	exact := &sized.Reader{Body: content, Declared: size, Mismatch: fmt.Errorf("%w: a file is not as long as the manifest says", ErrInvalid)}
	err = s.write(ctx, &txn, fileKey(script, hash), record{Size: size, Type: contentType, Path: path}, exact)
	if !errors.Is(err, kvstore.ErrConflict) {
		return err
	}
	if _, gone := s.lookUp(ctx, script, upload); gone != nil {
		return gone
	}
	if _, absent := s.files.Get(ctx, fileKey(script, hash)); absent == nil {
		return nil // another request stored it first
	}
	return err
}

// Seal ends an upload whose files are all there, and returns the id for a version to name.
func (s *Store) Seal(ctx context.Context, script, upload string, rules Rules) (id string, err error) {
	if _, err := rules.Check(); err != nil {
		return "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	site, err := s.Site(ctx, script, upload)
	if err != nil {
		return "", err
	}
	missing, err := s.missing(ctx, script, site.paths())
	if err != nil {
		return "", err
	}
	var txn kvstore.Txn
	s.Hold(&txn, script, upload)
	if len(missing) > 0 {
		if _, err := s.lookUp(ctx, script, upload); err != nil {
			return "", err
		}
		return "", fmt.Errorf("%w: %d of the files have not been uploaded, such as the one with hash %s", ErrInvalid, len(missing), missing[0])
	}
	if id, err = s.save(ctx, &txn, script, document{site.files, rules}); errors.Is(err, kvstore.ErrConflict) {
		err = expired(script)
	}
	return id, err
}
