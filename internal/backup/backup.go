// Package backup writes, checks, prunes and restores copies of a store.
//
// A backup is a manifest that names two tables: the store's records, whatever
// they mean, and an index of where each blob's bytes are. Tables and bytes are
// chunks in a vault, so backups share whatever has not changed. The manifest is
// written last and deleted first: a backup is whole, or is not listed.
package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/drive"
)

const manifestFolder = "backups"

// Summary describes one backup.
type Summary struct {
	ID      string    `json:"id"`
	Store   string    `json:"store"`
	Taken   time.Time `json:"taken"`
	Parent  string    `json:"parent,omitempty"` // the backup that it built on, and does not need
	Records int64     `json:"records"`
	Blobs   int64     `json:"blobs"`
	Bytes   int64     `json:"bytes"`         // of the blobs
	Written int64     `json:"written_bytes"` // that it added to the destination

	Damaged bool `json:"damaged,omitempty"` // its manifest is, so only ID is known
}

type manifest struct {
	Summary
	Keys        []drive.Key `json:"keys"`
	RecordTable []vault.ID  `json:"record_table"`
	BlobTable   []vault.ID  `json:"blob_table"`
}

// Progress is told how many bytes of blobs are done.
type Progress func(done, total int64)

func (p Progress) report(done, total int64) {
	if p != nil {
		p(done, total)
	}
}

// List describes the backups in v, oldest first.
func List(ctx context.Context, v *vault.Vault) ([]Summary, error) {
	ids, err := listIDs(ctx, v)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, 0, len(ids))
	for _, id := range ids {
		m, err := load(ctx, v, id)
		switch damage, damaged := errors.AsType[vault.DamageError](err); {
		case damage.Missing: // it has just been pruned
		case damaged:
			summaries = append(summaries, Summary{ID: id, Damaged: true})
		case err != nil:
			return nil, err
		default:
			summaries = append(summaries, m.Summary)
		}
	}
	return summaries, nil
}

func manifestFile(id string) string { return manifestFolder + "/" + id }

// idPattern matches the ids that a feed gives, and no other file's name.
func idPattern() *regexp.Regexp { return regexp.MustCompile(`^\d{8}T\d{6}\.\d{3}Z-[a-z2-7]{8}$`) }

// listIDs returns the backups in v, oldest first.
func listIDs(ctx context.Context, v *vault.Vault) (ids []string, _ error) {
	pattern := idPattern()
	err := v.Place.List(ctx, manifestFolder, func(name string, _ int64) {
		if id := path.Base(name); pattern.MatchString(id) && name == manifestFile(id) {
			ids = append(ids, id)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", v.Place, err)
	}
	slices.Sort(ids)
	return ids, nil
}

// choose returns the backup with an id, or all of them for none. It never returns an empty list.
func choose(ctx context.Context, v *vault.Vault, id string) ([]string, error) {
	ids, err := listIDs(ctx, v)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 0:
		return nil, fmt.Errorf("%s holds no finished backup", v.Place)
	case id == "":
		return ids, nil
	case !slices.Contains(ids, id):
		return nil, unknown(v, id)
	}
	return []string{id}, nil
}

// checkListed tells a prune from damage, for a reader whose lock kept none out.
// It can, since a backup's manifest goes before any of its chunks.
func checkListed(ctx context.Context, v *vault.Vault, id string) error {
	ids, err := listIDs(ctx, v)
	if err == nil && !slices.Contains(ids, id) {
		return fmt.Errorf("backup %s was pruned while it was being read: run the command again", id)
	}
	return err
}

func unknown(v *vault.Vault, id string) error {
	return fmt.Errorf("%s has no backup %q: ledge backup list names those that it has", v.Place, id)
}

func load(ctx context.Context, v *vault.Vault, id string) (m manifest, _ error) {
	data, err := v.Get(ctx, manifestFile(id))
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}
