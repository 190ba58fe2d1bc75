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

// Verify reads every table against Badger's own checksums. It finds a damaged
// key, which a Get would take for a missing one.
func (x *Index) Verify() (err error) {
	defer containPanic(&err)
	if err := x.db.VerifyChecksum(); err != nil {
		return fmt.Errorf("%w: the index fails its checksums: %w", drive.ErrCorrupt, err)
	}
	return nil
}
