package pages

import (
	"context"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/ledgestore/ledge/kvstore"
)

// MaxReadPages bounds one read.
const MaxReadPages = 256

// Read returns count pages from first, end to end. It stops
// short at the end of the database. Staged pages read as they were staged.
func (d *Database) Read(ctx context.Context, first uint32, count int) ([]byte, error) {
	if count < 0 || count > MaxReadPages {
		return nil, fmt.Errorf("cannot read %d pages at once: the limit is %d", count, MaxReadPages)
	}
	v := d.view.Load()
	if first >= v.extent || count == 0 {
		return nil, nil
	}
	data := make([]byte, min(count, int(v.extent-first))*PageBytes)
	found, err := d.fill(ctx, data, first, v.overlaid)
	if err != nil {
		return nil, err
	}
	// If the claim stands now, it stood throughout, and the pages are its own.
	owner, err := d.store.find(ctx, d.id.key(owners))
	if err != nil {
		return nil, err
	}
	if owner.Revision != d.fence {
		return nil, d.whyFenced(ctx)
	}
	if missing := first + uint32(found); found < len(data)/PageBytes && missing < d.wantedExtent(v) {
		return nil, fmt.Errorf("%w: page %d of object %v is missing", kvstore.ErrCorrupt, missing, d.id)
	}
	return data[:found*PageBytes], nil
}

// wantedExtent returns how many pages a read that began at v must have found.
// A write beside it may have cut the database short.
func (d *Database) wantedExtent(v *view) uint32 { return min(v.extent, d.view.Load().extent) }

// fill decodes pages into data as of one moment, and returns how many came before any gap.
func (d *Database) fill(ctx context.Context, data []byte, first uint32, overlaid bool) (found int, err error) {
	body, err := d.store.meta.Scan(ctx, d.id.key(bodies))
	if err != nil {
		return 0, err
	}
	defer body.Close()
	count := len(data) / PageBytes
	for body.Seek(pageKey(bodies, d.id, first)); found < count && body.Valid(); body.Next() {
		if numberOf(body.Key()) != first+uint32(found) {
			break
		}
		if err := d.decode(data[found*PageBytes:], body); err != nil {
			return 0, err
		}
		found++
	}
	if body.Err() != nil || !overlaid {
		return found, body.Err()
	}
	overlay := body.Beside(d.id.key(overlays))
	defer overlay.Close()
	for overlay.Seek(pageKey(overlays, d.id, first)); overlay.Valid(); overlay.Next() {
		i := int(numberOf(overlay.Key()) - first)
		if i >= found {
			break
		}
		if err := d.decode(data[i*PageBytes:], overlay); err != nil {
			return 0, err
		}
	}
	return found, overlay.Err()
}

// decode puts the page at a cursor into the start of data. An empty record is a page of zeros.
func (d *Database) decode(data []byte, c *kvstore.Cursor) error {
	if len(c.Value()) == 0 {
		return nil
	}
	if page, err := s2.Decode(data[:PageBytes:PageBytes], c.Value()); err != nil || len(page) != PageBytes {
		return fmt.Errorf("%w: page %d of object %v cannot be decoded", kvstore.ErrCorrupt, numberOf(c.Key()), d.id)
	}
	return nil
}
