package backup

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/backup/vault"
)

// parent walks the blobs of an earlier backup beside those of the store. Both
// come in the order of their ids, so neither is held in memory.
type parent struct {
	id      string // "" if there is none
	next    func() (entry, error, bool)
	stop    func()
	current entry
}

// openParent takes the newest backup of the lineage that v has. The caller must stop it.
func openParent(ctx context.Context, v *vault.Vault, lineage []string) (*parent, error) {
	ids, err := listIDs(ctx, v)
	if err != nil {
		return nil, err
	}
	var m manifest
	for _, id := range slices.Backward(ids) {
		if !slices.Contains(lineage, id) {
			continue
		}
		if m, err = load(ctx, v, id); err == nil {
			break
		} else if !errors.Is(err, vault.ErrDamaged) {
			return nil, err
		}
	}
	p := &parent{id: m.ID}
	p.next, p.stop = iter.Pull2(m.entries(ctx, v))
	return p, nil
}

// find returns where the parent has a blob's bytes, or nil if they must be
// copied. What the parent has lost is copied, so damage is not inherited.
func (p *parent) find(b blobstore.Blob, stored func(vault.ID) bool) ([]span, error) {
	for p.current.ID < b.ID {
		e, err, more := p.next()
		if !more {
			return nil, nil
		}
		if err != nil && !errors.Is(err, vault.ErrDamaged) {
			return nil, err
		}
		p.current = e
	}
	gone := func(s span) bool { return !stored(s.chunk) }
	if p.current.ID != b.ID || p.current.Size != b.Size || slices.ContainsFunc(p.current.spans, gone) {
		return nil, nil
	}
	return p.current.spans, nil
}
