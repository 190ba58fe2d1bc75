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

	outdated := d.judge()
	for _, in := range instances {
		if outdated(in.at.Namespace, in.version) {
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

// judge returns a test of the versions that were running before the call. It
// reads each namespace's class once.
func (d *Directory) judge() (outdated func(namespace uint64, version string) bool) {
	live := map[uint64]string{}
	return func(namespace uint64, version string) bool {
		if _, known := live[namespace]; !known {
			class, err := d.Class(d.ctx, namespace)
			if err != nil && !errors.Is(err, ErrNoClass) {
				return false
			}
			live[namespace] = class.Version
		}
		return live[namespace] != version
	}
}
