package simfs

import (
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/vfs"
)

const defaultCapacity = 1 << 40

// volumeOf returns the name of the volume that holds path.
func volumeOf(path string) string {
	volume, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return volume
}

// Space implements vfs.FS.
func (f *FS) Space(dir string) (space vfs.Space, err error) {
	err = f.inFolder(Stat, dir, dir, func(*node) error {
		volume := volumeOf(dir)
		space = vfs.Space{Volume: uint64(crc32.ChecksumIEEE([]byte(volume))), Free: f.free(volume), Total: defaultCapacity}
		if capacity, ok := f.capacity[volume]; ok {
			space.Total = capacity
		}
		return nil
	})
	return space, err
}

func (f *FS) free(volume string) int64 {
	capacity, ok := f.capacity[volume]
	if !ok {
		return defaultCapacity
	}
	return max(0, capacity-f.used("/"+volume))
}

func (f *FS) used(dir string) (bytes int64) {
	f.walk(dir, func(_ string, n *node) { bytes += int64(len(n.cached)) })
	return bytes
}

// walk visits the files under path, in order.
func (f *FS) walk(path string, visit func(path string, n *node)) {
	switch n := f.find(path); {
	case n == nil:
	case n.content != nil:
		visit(path, n)
	default:
		for _, name := range slices.Sorted(maps.Keys(n.entries)) {
			f.walk(filepath.Join(path, name), visit)
		}
	}
}

// linked reports whether an open file still has a name in its folder.
func (f *FS) linked(h *file) bool {
	folder := f.find(filepath.Dir(h.path))
	return folder != nil && slices.Contains(slices.Collect(maps.Values(folder.entries)), h.node)
}

// Files returns the size of every file under dir, by path.
func (f *FS) Files(dir string) map[string]int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	sizes := map[string]int64{}
	f.walk(dir, func(path string, n *node) { sizes[path] = int64(len(n.cached)) })
	return sizes
}

// SetCapacity limits the bytes on the volume that holds path.
func (f *FS) SetCapacity(path string, bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.capacity[volumeOf(path)] = bytes
}

// Unplug takes a volume away with all that it holds, until Plug.
func (f *FS) Unplug(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if volume := volumeOf(path); f.root.entries[volume] != nil {
		f.unplug[volume] = f.root.entries[volume]
		delete(f.root.entries, volume)
		delete(f.root.durable, volume)
	}
}

// Plug brings a volume back.
func (f *FS) Plug(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if volume := volumeOf(path); f.unplug[volume] != nil {
		f.root.entries[volume], f.root.durable[volume] = f.unplug[volume], f.unplug[volume]
		delete(f.unplug, volume)
	}
}

// Destroy removes a file or a folder for good.
func (f *FS) Destroy(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if folder := f.find(filepath.Dir(path)); folder != nil {
		name := filepath.Base(path)
		delete(folder.entries, name)
		delete(folder.durable, name)
		folder.pending = slices.DeleteFunc(folder.pending, func(c entryChange) bool { return c.link == name })
	}
}

// FlipBit inverts one bit of a file, on the disk and in the cache.
func (f *FS) FlipBit(path string, offset int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n := f.find(path); n != nil && n.content != nil {
		n.flip(int(offset))
	}
}

// Rot flips a bit in about one in every few pages of the files under dir.
func (f *FS) Rot(dir string, seed uint64, every int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.walk(dir, func(path string, n *node) {
		random := randomFor(seed, path)
		for start := 0; start < len(n.cached); start += pageBytes {
			if random.IntN(every) == 0 {
				n.flip(start + random.IntN(min(pageBytes, len(n.cached)-start)))
			}
		}
	})
}

func (c *content) flip(offset int) {
	for _, data := range [][]byte{c.cached, c.stored} {
		if offset < len(data) {
			data[offset] ^= 1
		}
	}
}

// randomFor gives each path its own stream, so that what happens to one file
// does not depend on the sizes of others.
func randomFor(seed uint64, path string) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(path)))))
}
