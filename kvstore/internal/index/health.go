package index

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"

	"github.com/ledgestore/ledge/internal/drive"
)

// Present fails with ErrCorrupt if the index's folder has been deleted. Badger
// would go on with its open files until it next needed a new one.
func (x *Index) Present() error {
	if x.dir == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Join(x.dir, badger.ManifestFilename)); err != nil {
		return fmt.Errorf("%w: the index is gone: %w", drive.ErrCorrupt, err)
	}
	return nil
}

// Digest reads every pair, and returns the digest of what the index really holds.
// Only this finds a damaged key, which a Get would take for a missing one.
func (x *Index) Digest() (digest Digest, err error) {
	c := x.Scan(nil)
	defer c.Close()
	for ok := c.Seek(nil); ok; ok = c.Next() {
		digest.Add(c.Pair())
	}
	return digest, c.Err()
}

func (x *Index) holds(want Digest) bool {
	found, err := x.Digest()
	return err == nil && found == want
}
