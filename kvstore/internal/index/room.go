package index

import (
	"os"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Badger writes through sparse, mapped files, so a full disk is not an error
// but a SIGBUS. An index is therefore written only while its disk has room for
// the most that Badger may do next, and otherwise moves to memory.
const (
	marginBytes = 2 << 20

	// maxChurnBytes is the most that flushing and compacting have in hand at
	// once. In a small index it is no more than the index holds.
	maxChurnBytes = 192 << 20

	// entryOverheadBytes is about what Badger adds to a pair.
	entryOverheadBytes = 48
)

func freeIn(dir string) (int64, bool) {
	space, err := vfs.OS{}.Space(dir)
	return space.Free, err == nil
}

// InMemory reports whether the index has no files.
func (x *Index) InMemory() bool { return x.dir == "" }

// Displaced reports whether the index is in memory for want of disk space.
func (x *Index) Displaced() bool { return x.displaced }

// HasRoom reports whether the index can safely be written to, or closed.
func (x *Index) HasRoom() bool {
	if x.InMemory() {
		return true
	}
	free, known := freeIn(x.dir)
	return !known || free >= marginBytes+min(x.written.Load(), maxChurnBytes)
}

// Fits reports whether the home's disk has room for a new index of these pairs,
// and plenty to spare, so that it does not have to move again at once.
func (h Home) Fits(pairs Digest) bool {
	if h.Dir == "" || os.MkdirAll(h.Dir, 0o700) != nil {
		return false
	}
	free, _ := freeIn(h.Dir)
	size := pairs.footprint()
	return free >= size+2*(marginBytes+min(size, maxChurnBytes))
}

func (d Digest) footprint() int64 { return int64(d.Bytes + d.Count*entryOverheadBytes) }
