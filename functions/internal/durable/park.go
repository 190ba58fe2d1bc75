package durable

import (
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/pages"
)

// park keeps the claim of an object that goes to sleep with WebSockets, and reports
// whether it has. They are on this node, so the object must not wake on another.
func (d *Directory) park(in *instance) bool {
	if d.Cluster == nil || in.db == nil || !d.rosters.HasSockets(in.at) {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.parked[in.at] = in.db
	return true
}

// claim claims an object's database. Sockets that it has here are closed unless it
// is sure to have been nowhere else, where it would have run without them.
func (d *Directory) claim(at host.Address, name string) (*pages.Database, error) {
	db, err := d.Pages.Claim(d.ctx, storageID(at), name)
	d.mu.Lock()
	last := d.parked[at]
	if err == nil {
		delete(d.parked, at)
	}
	d.mu.Unlock()
	if last != nil && (err != nil || closed(last.Lost())) {
		d.rosters.Disband(at)
	}
	return db, err
}

// releaseParked ends the parked claims that are lost or no longer needed, or all.
func (d *Directory) releaseParked(all bool) {
	var ended []*pages.Database
	d.mu.Lock()
	for at, db := range d.parked {
		if d.instances[at] == nil && (all || closed(db.Lost()) || !d.rosters.HasSockets(at)) {
			d.rosters.Disband(at)
			delete(d.parked, at)
			ended = append(ended, db)
		}
	}
	d.mu.Unlock()
	for _, db := range ended {
		if !closed(db.Lost()) {
			_ = db.Release(d.ctx) // the store sees to a failure
		}
	}
}

// has reports whether an object is on this node, awake or parked.
func (d *Directory) has(at host.Address) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.instances[at] != nil || d.parked[at] != nil
}
