package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/vfs"
)

const maxDeletes = 8 // at once

// PruneOptions says which backups go.
type PruneOptions struct {
	Keep   int      // the newest of each store that stay; 0 for all
	Remove []string // that go in any case
	DryRun bool
}

// Pruned is what Prune did, or would do.
type Pruned struct {
	Kept    []string `json:"kept"`
	Removed []string `json:"removed"`
	Freed   int64    `json:"freed_bytes"`
}

// Prune removes backups, and then every chunk that no other needs. It deletes
// nothing unless it has read all the tables of blobs of those that stay.
func Prune(ctx context.Context, v *vault.Vault, o PruneOptions) (Pruned, error) {
	lock, err := vault.Acquire(ctx, v.Place, vault.Prune)
	if err != nil {
		return Pruned{}, err
	}
	defer lock.Release()

	result, err := o.decide(ctx, v)
	if err != nil {
		return result, err
	}
	needed := map[vault.ID]bool{}
	for _, id := range result.Kept {
		if err := markNeeded(ctx, v, id, needed); err != nil {
			return result, fmt.Errorf("nothing was deleted, as what %s needs is not known (--remove gives it up): %w", id, err)
		}
	}
	var manifests, unneeded []string
	for _, id := range result.Removed {
		manifests = append(manifests, manifestFile(id))
	}
	err = v.Place.List(ctx, vault.ChunkFolder, func(name string, size int64) {
		stem, _, _ := strings.Cut(name, ".")
		if id, ok := vault.ParseID(stem); ok && (name == stem && !needed[id] || strings.HasSuffix(name, vfs.TempSuffix)) {
			unneeded, result.Freed = append(unneeded, name), result.Freed+size
		}
	})
	if err != nil || o.DryRun {
		return result, err
	}
	if err := deleteAll(ctx, v, lock, manifests); err != nil {
		return result, err
	}
	return result, deleteAll(ctx, v, lock, unneeded)
}

func (o PruneOptions) decide(ctx context.Context, v *vault.Vault) (Pruned, error) {
	result := Pruned{Kept: []string{}, Removed: []string{}}
	all, err := List(ctx, v)
	if err != nil {
		return result, err
	}
	kept := map[string]int{} // by store
	for _, s := range slices.Backward(all) {
		if slices.Contains(o.Remove, s.ID) || o.Keep > 0 && kept[s.Store] == o.Keep {
			result.Removed = slices.Insert(result.Removed, 0, s.ID)
		} else {
			result.Kept = slices.Insert(result.Kept, 0, s.ID)
			kept[s.Store]++
		}
	}
	for _, id := range o.Remove {
		if !slices.Contains(result.Removed, id) {
			return result, unknown(v, id)
		}
	}
	return result, nil
}

func markNeeded(ctx context.Context, v *vault.Vault, id string, needed map[vault.ID]bool) error {
	m, err := load(ctx, v, id)
	if err != nil {
		return err
	}
	for _, chunk := range slices.Concat(m.RecordTable, m.BlobTable) {
		needed[chunk] = true
	}
	for e, err := range m.entries(ctx, v) {
		if err != nil {
			return err
		}
		for _, s := range e.spans {
			needed[s.chunk] = true
		}
	}
	return nil
}

func deleteAll(ctx context.Context, v *vault.Vault, lock *vault.Lock, files []string) error {
	deletes, ctx := errgroup.WithContext(ctx)
	deletes.SetLimit(maxDeletes)
	for _, file := range files {
		deletes.Go(func() error {
			if err := lock.Check(); err != nil {
				return err
			}
			return v.Place.Delete(ctx, file)
		})
	}
	return deletes.Wait()
}
