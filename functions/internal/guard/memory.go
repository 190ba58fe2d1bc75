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

// memory measures the heap. Garbage does not count, so a heap that looks too
// large is collected before it is judged.
type memory struct {
	allocated, live []metrics.Sample
	suspect         uint64 // the allocated size that calls for a collection
}

func newMemory() memory {
	return memory{
		allocated: []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}},
		live:      []metrics.Sample{{Name: "/gc/heap/live:bytes"}},
		suspect:   limits.MemoryBytes,
	}
}

func (m *memory) check() error {
	if read(m.allocated) <= m.suspect {
		return nil
	}
	// What a running script allocates during a collection counts as live, even
	// if it is dropped at once, so one high reading is not enough.
	for range 2 {
		runtime.GC()
		if live := read(m.live); live <= limits.MemoryBytes {
			m.suspect = max(limits.MemoryBytes, live+slackBytes)
			return nil
		}
	}
	return fmt.Errorf("exceeded the memory limit of %d MB", limits.MemoryBytes>>20)
}

func read(sample []metrics.Sample) uint64 {
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
