package durable

import (
	"errors"
	"maps"
	"slices"
	"time"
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
			d.review()
		case <-d.ctx.Done():
			return
		}
	}
}

func (d *Directory) review() {
	d.mu.Lock()
	instances := slices.Collect(maps.Values(d.instances))
	d.mu.Unlock()
	instances = slices.DeleteFunc(instances, func(in *instance) bool { return !in.awake() })

	live := map[uint64]string{} // read only now, so never older than an instance's
	for _, in := range instances {
		namespace := in.at.Namespace
		if _, known := live[namespace]; !known {
			class, err := d.Class(d.ctx, namespace)
			if err != nil && !errors.Is(err, ErrNoClass) {
				continue
			}
			live[namespace] = class.Version
		}
		if live[namespace] != in.version {
			in.outdate()
		}
	}
}

func (in *instance) awake() bool {
	select {
	case <-in.ready:
		return in.err == nil
	default:
		return false
	}
}
