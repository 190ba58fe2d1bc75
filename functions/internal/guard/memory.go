package guard

import (
	"fmt"
	"runtime"
	"runtime/metrics"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// slackBytes of garbage may build up between two forced collections, so that a
// script living just under the limit is not collected at every turn.
const slackBytes = 8 << 20

// litterBytes of garbage are left to a resting runner, because the first
// collection alone adds over half a megabyte of bookkeeping.
const litterBytes = 2 << 20

// memory measures the heap. Garbage does not count, so a heap that looks too
// large is collected before it is judged.
type memory struct {
	allocated, live, total, mapped, released []metrics.Sample

	outside   uint64 // held outside the heap, and counted as part of it
	suspect   uint64 // the allocated size that calls for a collection
	reported  uint64 // the allocated size when the footprint was last taken
	collected uint64 // the total ever allocated, when it was last collected at rest
}

func newMemory() memory {
	return memory{
		allocated: []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}},
		live:      []metrics.Sample{{Name: "/gc/heap/live:bytes"}},
		total:     []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}},
		mapped:    []metrics.Sample{{Name: "/memory/classes/total:bytes"}},
		released:  []metrics.Sample{{Name: "/memory/classes/heap/released:bytes"}},
		suspect:   limits.MemoryBytes,
	}
}

// check also reports whether the heap has moved far since the last footprint.
func (m *memory) check() (moved bool, err error) {
	allocated := read(m.allocated) + m.outside
	if allocated <= m.suspect {
		return max(allocated, m.reported)-min(allocated, m.reported) > slackBytes, nil
	}
	// What a running script allocates during a collection counts as live, even
	// if it is dropped at once, so one high reading is not enough.
	for range 2 {
		runtime.GC()
		if live := read(m.live) + m.outside; live <= limits.MemoryBytes {
			m.suspect = max(limits.MemoryBytes, live+slackBytes)
			return true, nil
		}
	}
	return false, fmt.Errorf("%w of %d MB", ErrMemory, limits.MemoryBytes>>20)
}

// footprint is all that the runner has from the system, garbage included.
func (m *memory) footprint() int64 {
	m.reported = read(m.allocated) + m.outside
	return int64(read(m.mapped) - read(m.released) + m.outside)
}

// worthCollecting weighs a collection, which nobody is charged for and whose
// cost follows the live heap, against what has been allocated since the last.
func (m *memory) worthCollecting() bool {
	total := read(m.total)
	if total-m.collected < max(read(m.live)/4, litterBytes) {
		return false
	}
	m.collected = total
	return true
}

func read(sample []metrics.Sample) uint64 {
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
