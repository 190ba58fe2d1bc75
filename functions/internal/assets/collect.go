package assets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/kvstore"
)

const freedPerTxn = 256

// InUse returns the ids of the manifests that a script's versions name.
type InUse func(ctx context.Context, script string) ([]string, error)

// Collect frees the manifests and files that neither a version nor an upload needs.
func (s *Store) Collect(ctx context.Context, inUse InUse) error {
	marks := map[string]kvstore.Revision{}
	err := s.meta.Each(ctx, reviewPrefix, func(e kvstore.Entry) error {
		marks[e.Key[len(reviewPrefix):]] = e.Revision
		return nil
	})
	for script, mark := range marks {
		// After a conflict the mark is still there, for the next round.
		if failure := s.collect(ctx, script, mark, inUse); failure != nil && !errors.Is(failure, kvstore.ErrConflict) {
			err = errors.Join(err, fmt.Errorf("free the unused assets of %s: %w", script, failure))
		}
	}
	return err
}

func (s *Store) collect(ctx context.Context, script string, mark kvstore.Revision, inUse InUse) error {
	named, namedErr := inUse(ctx, script)
	manifests, manifestsErr := s.records(ctx, manifestKey(script, ""))
	files, filesErr := s.records(ctx, fileKey(script, ""))
	if err := errors.Join(namedErr, manifestsErr, filesErr); err != nil {
		return err
	}
	uploading := false
	for key, r := range manifests {
		if !slices.Contains(named, key[len(manifestKey(script, "")):]) {
			if s.now().Sub(r.Created) > UploadLifetime {
				continue
			}
			uploading = true
		}
		d, err := s.read(ctx, r)
		if err != nil {
			return err
		}
		delete(manifests, key)
		for _, f := range d.Files {
			delete(files, fileKey(script, f.Hash))
		}
	}
	// Manifests go first: one that exists has lost no file.
	for _, unused := range []map[string]record{manifests, files} {
		if err := s.free(ctx, script, mark, unused); err != nil {
			return err
		}
	}
	if uploading {
		return nil
	}
	var txn kvstore.Txn
	txn.IfRevision(reviewPrefix+script, mark)
	txn.Delete(reviewPrefix + script)
	return s.meta.Commit(ctx, &txn)
}

func (s *Store) records(ctx context.Context, prefix string) (map[string]record, error) {
	records := map[string]record{}
	return records, s.meta.Each(ctx, prefix, func(e kvstore.Entry) (err error) {
		records[e.Key], err = decode(e)
		return err
	})
}

func (s *Store) free(ctx context.Context, script string, mark kvstore.Revision, unused map[string]record) error {
	for keys := range slices.Chunk(slices.Collect(maps.Keys(unused)), freedPerTxn) {
		var txn kvstore.Txn
		txn.IfRevision(reviewPrefix+script, mark)
		for _, key := range keys {
			txn.IfExists(key)
			txn.Delete(key)
			if err := s.blobs.Release(ctx, &txn, unused[key].Blob); err != nil {
				return err
			}
		}
		if err := s.meta.Commit(ctx, &txn); err != nil {
			return err
		}
	}
	return nil
}
