package simfs

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

const sectorBytes = 512

// Kill ends the process: its files and locks are gone, and the page cache stays.
func (f *FS) Kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.boot, f.locks = f.boot+1, map[*node]bool{}
}

// CutPower is Kill, and also leaves to chance all that was not synced.
func (f *FS) CutPower(seed uint64) {
	f.Kill()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.root.cutPower(seed, "/")
	for volume, n := range f.unplug {
		n.cutPower(seed, "/"+volume)
	}
}

func (n *node) cutPower(seed uint64, path string) {
	random := randomFor(seed, path)
	// Often nothing survives, or everything: those find the most bugs.
	luck := [...]float64{0, 0, 0.5, 0.9, 1}[random.IntN(5)]
	if n.content != nil {
		n.tear(random, luck)
		return
	}
	for _, c := range n.pending {
		if random.Float64() < luck {
			c.applyTo(n.durable)
		}
	}
	n.entries, n.pending = maps.Clone(n.durable), nil
	for name, child := range n.entries {
		child.cutPower(seed, filepath.Join(path, name))
	}
}

// tear lets some sectors of the dirty pages land, in no order. A sector that was
// being written may be left as noise, even where the write did not change it.
func (c *content) tear(random *rand.Rand, luck float64) {
	if random.Float64() < luck {
		c.stored = resized(c.stored, len(c.cached))
	} else if grown := len(c.cached) - len(c.stored); grown > 0 && luck > 0 {
		c.stored = resized(c.stored, len(c.stored)+random.IntN(grown))
	}
	for _, page := range slices.Sorted(maps.Keys(c.dirty)) {
		stored, cached := pageOf(c.stored, page), pageOf(c.cached, page)
		for start := 0; start < len(stored); start += sectorBytes {
			sector := stored[start:min(len(stored), start+sectorBytes)]
			if random.Float64() < luck {
				copy(sector, cached[start:])
			} else if luck > 0 && random.IntN(4) == 0 {
				for i := range sector {
					sector[i] = byte(random.Uint32())
				}
			}
		}
	}
	c.cached, c.dirty = append(c.cached[:0], c.stored...), nil
}
