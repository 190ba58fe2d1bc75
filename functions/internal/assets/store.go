// Package assets stores a script's static files and serves them as Cloudflare does.
//
// A file is a blob, kept once for each script under the hash of its content. A
// manifest is another blob, which gives each path its hash. An upload begins with
// a manifest, adds the files that are missing, and is sealed into a second
// manifest that also holds the serving rules. A version names that one.
//
// Nothing counts references. Every commit that could change what is in use
// rewrites the script's review mark, and the collector's commits are conditional
// on the mark that it began with. So it never frees on a stale view.
package assets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	filePrefix     = keyspace.Asset + "f" // + script + "/" + hash
	manifestPrefix = keyspace.Asset + "m" // + script + "/" + id
	reviewPrefix   = keyspace.Asset + "r" // + script

	cachedFiles = 16 << 10
)

// UploadLifetime is how long an upload has to become part of a version.
const UploadLifetime = time.Hour

// ErrInvalid wraps the reason why an upload was refused.
var ErrInvalid = errors.New("invalid assets")

// Store holds the assets of every script.
type Store struct {
	meta  *kvstore.Store
	blobs namespace.Blobs
	now   func() time.Time
	files *kvstore.Cache[record]
	sites siteCache
}

// record names the bytes of a file or a manifest.
type record struct {
	Blob    uint64    `json:"blob"`
	Size    int64     `json:"size"`
	Type    string    `json:"type,omitempty"`   // of a file
	Path    string    `json:"path,omitempty"`   // one that a file had, by which a scrub names it
	Created time.Time `json:"created,omitzero"` // of a manifest
}

// New returns the store kept in meta and blobs.
func New(meta *kvstore.Store, blobs namespace.Blobs, now func() time.Time) *Store {
	return &Store{meta: meta, blobs: blobs, now: now, files: kvstore.NewCache(meta, filePrefix, cachedFiles, decode)}
}

// Close stops following the change feed.
func (s *Store) Close() { s.files.Close() }

// Hold makes txn fail unless a script's manifest is still there.
func (s *Store) Hold(txn *kvstore.Txn, script, id string) {
	txn.IfExists(manifestKey(script, id))
	s.Review(txn, script)
}

// Review makes txn note that a script's assets are due for collection, and stops any under way.
func (*Store) Review(txn *kvstore.Txn, script string) { txn.Put(reviewPrefix+script, nil) }

func fileKey(script, hash string) string   { return filePrefix + script + "/" + hash }
func manifestKey(script, id string) string { return manifestPrefix + script + "/" + id }

func decode(e kvstore.Entry) (r record, err error) {
	if err := json.Unmarshal(e.Value, &r); err != nil {
		return r, fmt.Errorf("decode asset record %q: %w", e.Key, err)
	}
	return r, nil
}

// write makes body durable, and then commits txn with a record that names it, in place of any other.
func (s *Store) write(ctx context.Context, txn *kvstore.Txn, key string, r record, body io.Reader) error {
	blob, err := s.blobs.Write(ctx, body, r.Size)
	if err != nil {
		return err
	}
	defer blob.Close()
	r.Blob = blob.ID()
	value, err := json.Marshal(r)
	if err != nil {
		return err
	}
	txn.Put(key, value)
	if err := errors.Join(s.vacate(ctx, txn, key), blob.Link(ctx, txn)); err != nil {
		return err
	}
	return s.meta.Commit(ctx, txn)
}

// vacate makes txn release whatever key names now.
func (s *Store) vacate(ctx context.Context, txn *kvstore.Txn, key string) error {
	entry, err := s.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		txn.IfRevision(key, 0)
		return nil
	}
	if err != nil {
		return err
	}
	txn.IfRevision(key, entry.Revision)
	old, err := decode(entry)
	if err != nil {
		return err
	}
	return s.blobs.Release(ctx, txn, old.Blob)
}

func (s *Store) open(ctx context.Context, r record) (*Body, error) {
	reader, err := s.blobs.Open(ctx, r.Blob, r.Size)
	if err != nil {
		return nil, err
	}
	return &Body{BlobReader: reader}, nil
}
