package blobstore

import (
	"context"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
)

// A store is copied as records and numbered blobs, so that whoever copies it
// need know neither what the records mean nor where the blobs lie.
type (
	// Frozen is all metadata and every blob, as of one moment.
	Frozen = blob.Frozen
	// Loader puts the blobs of a Frozen into a new store.
	Loader = blob.Loader
	// Blob is a run of bytes that records name.
	Blob = blob.Plain
)

// Freeze returns the store as it is now. Writes go on, but the space of what
// they delete comes back only once the result is closed.
func (s *Store) Freeze(ctx context.Context) (*Frozen, error) { return s.blobs.Freeze(ctx) }

// NewLoader returns a Loader for a store that has all the records of a Frozen, and serves nobody yet.
func (s *Store) NewLoader() *Loader { return s.blobs.NewLoader() }
