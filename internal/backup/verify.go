package backup

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/internal/backup/vault"
)

// Verdict is what Verify found.
type Verdict struct {
	Sound   []string `json:"sound"` // backups
	Broken  []string `json:"broken"`
	Damaged []string `json:"damaged_files"`
	Missing []string `json:"missing_files"`
}

type verifying struct {
	vault   *vault.Vault
	checked map[vault.ID]bool // whether each is sound
	faults  map[string]vault.DamageError
	broken  bool // the backup at hand is
}

// Verify reads and authenticates every file that a backup needs, or for an
// empty id that any does. A file that backups share is read once.
func Verify(ctx context.Context, v *vault.Vault, id string, progress Progress) (Verdict, error) {
	verdict := Verdict{Sound: []string{}, Broken: []string{}, Damaged: []string{}, Missing: []string{}}
	lock, err := vault.Acquire(ctx, v.Place, vault.Verify)
	if err != nil {
		return verdict, err
	}
	defer lock.Release()

	ids, err := choose(ctx, v, id)
	if err != nil {
		return verdict, err
	}
	c := verifying{vault: v, checked: map[vault.ID]bool{}, faults: map[string]vault.DamageError{}}
	for _, id := range ids {
		c.broken = false
		err := c.backup(ctx, id, progress)
		if err == nil && c.broken {
			err = checkListed(ctx, v, id)
		}
		switch {
		case err != nil:
			return verdict, err
		case c.broken:
			verdict.Broken = append(verdict.Broken, id)
		default:
			verdict.Sound = append(verdict.Sound, id)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(c.faults)) {
		if c.faults[file].Missing {
			verdict.Missing = append(verdict.Missing, file)
		} else {
			verdict.Damaged = append(verdict.Damaged, file)
		}
	}
	return verdict, nil
}

func (c *verifying) backup(ctx context.Context, id string, progress Progress) error {
	m, err := load(ctx, c.vault, id)
	if err != nil {
		return c.note(err)
	}
	for _, chunk := range m.RecordTable {
		if err := c.chunk(ctx, chunk); err != nil {
			return err
		}
	}
	var done int64
	for e, err := range m.entries(ctx, c.vault) {
		if err := c.note(err); err != nil {
			return err
		}
		for _, s := range e.spans {
			if err := c.chunk(ctx, s.chunk); err != nil {
				return err
			}
			done += s.length
			progress.report(done, m.Bytes)
		}
	}
	return nil
}

func (c *verifying) chunk(ctx context.Context, id vault.ID) error {
	if sound, ok := c.checked[id]; ok {
		c.broken = c.broken || !sound
		return nil
	}
	_, err := c.vault.Get(ctx, id.File())
	c.checked[id] = err == nil
	return c.note(err)
}

// note records damage, and returns any other error.
func (c *verifying) note(err error) error {
	if damage, ok := errors.AsType[vault.DamageError](err); ok {
		c.faults[damage.File], c.broken = damage, true
		return nil
	}
	return err
}
