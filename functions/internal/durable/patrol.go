package durable

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const patrolEvery = time.Second

// patrol ends what an old version has left running. Events need not wait for it,
// since each checks the version for itself.
func (d *Directory) patrol() {
	ticker := time.NewTicker(patrolEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if d.review(); d.Cluster != nil {
				d.reviewPlaces()
			}
		case <-d.ctx.Done():
			return
		}
	}
}

func (d *Directory) review() {
	instances := d.awake()
	ctx := d.fromNow(d.ctx)
	live := map[uint64]string{} // read only now, so never older than an instance's
	for _, in := range instances {
		namespace := in.at.Namespace
		if _, known := live[namespace]; !known {
			class, err := d.Class(ctx, namespace)
			if errors.Is(err, kvstore.ErrUnavailable) {
				return
			} else if err != nil && !errors.Is(err, ErrNoClass) {
				continue
			}
			live[namespace] = class.Version
		}
		if live[namespace] != in.version {
			in.retire(errUpdated())
		}
	}
}

// reviewPlaces gives up what this node should no longer have.
func (d *Directory) reviewPlaces() {
	d.routes.expire(time.Now())
	leaving := !d.hosting()
	if d.releaseParked(leaving); !leaving {
		return
	}
	for _, in := range d.awake() {
		in.retire(errReset("its node is being drained, or is cut off"))
	}
}

func (d *Directory) awake() []*instance {
	d.mu.Lock()
	instances := slices.Collect(maps.Values(d.instances))
	d.mu.Unlock()
	return slices.DeleteFunc(instances, func(in *instance) bool { return !closed(in.ready) || in.err != nil })
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
