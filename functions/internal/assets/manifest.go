package assets

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/kvstore"
)

const hashDigits = 32

// File is one entry of a Manifest.
type File struct {
	// Hash is 32 hex digits that stand for the file's content and type. The
	// uploader chooses the function, so it is trusted within one script only.
	Hash string `json:"hash"`
	Size int64  `json:"size"`
}

// Manifest lists files by their decoded paths, which start with "/".
type Manifest map[string]File

// document is what a manifest's blob holds.
type document struct {
	Files Manifest `json:"files"`
	Rules Rules    `json:"rules,omitzero"`
}

// byHash checks the manifest, and returns a path for each hash.
func (m Manifest) byHash() (map[string]string, error) {
	if len(m) > limits.AssetFiles {
		return nil, fmt.Errorf("there are %d files; the limit is %d", len(m), limits.AssetFiles)
	}
	paths, total := map[string]string{}, 0
	for path, f := range m {
		twin, seen := paths[f.Hash]
		switch total += len(path); {
		case !strings.HasPrefix(path, "/") || len(path) > limits.AssetPathBytes || !utf8.ValidString(path):
			return nil, fmt.Errorf("the path %.80q must start with / and be at most %d bytes of UTF-8", path, limits.AssetPathBytes)
		case f.Size < 0 || f.Size > limits.AssetBytes:
			return nil, fmt.Errorf("%q is %d bytes; the limit is %d MiB", path, f.Size, limits.AssetBytes>>20)
		case len(f.Hash) != hashDigits || strings.Trim(f.Hash, "0123456789abcdef") != "":
			return nil, fmt.Errorf("the hash of %q must be %d lower-case hex digits", path, hashDigits)
		case seen && m[twin].Size != f.Size:
			return nil, fmt.Errorf("%q has the hash of a file of another size", path)
		case total > limits.ManifestBytes:
			return nil, fmt.Errorf("the paths come to more than %d MiB", limits.ManifestBytes>>20)
		}
		paths[f.Hash] = path
	}
	return paths, nil
}

// save commits txn with a new manifest.
func (s *Store) save(ctx context.Context, txn *kvstore.Txn, script string, d document) (id string, err error) {
	data, err := json.Marshal(d)
	if err != nil {
		return "", err
	}
	id = strings.ToLower(rand.Text())
	s.Review(txn, script)
	return id, s.write(ctx, txn, manifestKey(script, id), record{Size: int64(len(data)), Created: s.now().UTC()}, bytes.NewReader(data))
}

func (s *Store) lookUp(ctx context.Context, script, id string) (record, error) {
	entry, err := s.meta.Get(ctx, manifestKey(script, id[:min(len(id), hashDigits)]))
	if errors.Is(err, kvstore.ErrNotFound) {
		return record{}, expired(script)
	}
	if err != nil {
		return record{}, err
	}
	return decode(entry)
}

func (s *Store) read(ctx context.Context, r record) (d document, err error) {
	reader, err := s.open(ctx, r)
	if err != nil {
		return d, fmt.Errorf("read a manifest: %w", err)
	}
	defer reader.Close()
	data := make([]byte, r.Size)
	if _, err := io.ReadFull(reader, data); err != nil {
		return d, fmt.Errorf("read a manifest: %w", err)
	}
	return d, json.Unmarshal(data, &d)
}

func expired(script string) error {
	return fmt.Errorf("%w: the upload has expired, or is not one for %s: deploy again", ErrInvalid, script)
}
