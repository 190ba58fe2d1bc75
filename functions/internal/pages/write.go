package pages

import (
	"cmp"
	"context"
)

// Change ends a transaction. Of two pages with one number, the later counts.
type Change struct {
	Pages []Page
	Size  uint32 // of the whole database afterwards, in pages: those beyond are dropped
	Alarm *Alarm // nil leaves it as it is
}

// Stage stores pages of a transaction that is too large to hold. Only this
// claim sees them, until Commit.
func (d *Database) Stage(ctx context.Context, pages []Page) error {
	needed, err := checkPages(pages)
	if err != nil {
		return err
	}
	return d.write(func() error {
		if err := d.settle(ctx); err != nil {
			return err
		}
		extent := d.view.Load().extent
		grown := max(extent, needed)
		return d.stage(ctx, encodePages(pages, extent, grown), grown)
	})
}

// Commit makes c and all that is staged durable, as one step.
func (d *Database) Commit(ctx context.Context, c Change) error {
	_, err := checkPages(c.Pages)
	if c.Size > MaxPages {
		err = ErrFull
	}
	if c.Alarm != nil {
		err = cmp.Or(err, c.Alarm.check())
	}
	if err != nil {
		return err
	}
	return d.write(func() error {
		if err := d.settle(ctx); err != nil {
			return err
		}
		extent := d.view.Load().extent
		records := encodePages(c.Pages, extent, c.Size)
		if step, _ := firstStep(records); d.staging || len(step) < len(records) {
			if err := d.stage(ctx, records, max(extent, c.Size)); err != nil {
				return err
			}
			records = nil
		}
		if err := d.publish(ctx, records, c); err != nil {
			return err
		}
		_ = d.settle(ctx) // the commit stands, and the next write tries again
		return nil
	})
}

// stage stores records where they change nothing that is committed.
func (d *Database) stage(ctx context.Context, records []record, extent uint32) error {
	head := d.Head()
	for len(records) > 0 {
		step, size := firstStep(records)
		txn := d.begin()
		if !d.staging {
			txn.Put(d.id.key(chores), []byte(dropOverlay))
		}
		for _, r := range step {
			place := overlays
			if r.number >= head.Size {
				place = bodies
			}
			txn.Put(pageKey(place, d.id, r.number), r.value)
		}
		if err := d.commit(ctx, txn, size); err != nil {
			return err
		}
		d.staging, d.untidy, records = true, true, records[len(step):]
	}
	d.view.Store(&view{head: head, extent: extent, overlaid: d.staging})
	return nil
}

// publish is the one commit at which a transaction happens.
func (d *Database) publish(ctx context.Context, records []record, c Change) error {
	from := d.Head()
	to := Head{Size: c.Size, Alarm: *cmp.Or(c.Alarm, &from.Alarm), Name: from.Name}
	txn := d.begin()
	replaceHead(txn, d.id, from, to)
	_, size := firstStep(records)
	for _, r := range records {
		txn.Put(pageKey(bodies, d.id, r.number), r.value)
	}
	untidy := d.staging || to.Size < from.Size
	if untidy {
		txn.Put(d.id.key(chores), []byte(foldOverlay))
		txn.Frees()
	} else if len(records) > 0 {
		txn.Grows()
	}
	if err := d.commit(ctx, txn, size); err != nil {
		return err
	}
	d.view.Store(&view{head: to, extent: to.Size, overlaid: d.staging})
	d.staging, d.untidy = false, untidy
	return nil
}

// settle clears up after the last transaction, unless one is being staged.
func (d *Database) settle(ctx context.Context) error {
	if d.staging || !d.untidy {
		return nil
	}
	v := *d.view.Load()
	if err := d.store.tidy(ctx, d, d.id, v.head.Size, v.overlaid); err != nil {
		return err
	}
	d.untidy, v.overlaid = false, false
	d.view.Store(&v)
	return nil
}
