package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets garbage grow as large as the live heap. Ours is mostly
// buffers, which cost the collector nothing to mark, so a fixed allowance is as
// cheap and much smaller. Unlike a memory limit, it cannot make a large server thrash.
const (
	garbageBytes = 48 << 20
	minGCPercent = 20
	maxGCPercent = 200
)

// A goroutine that waits for a disk keeps its processor until Go notices, and a
// stripe waits for six at once. On two cores, these are worth about 15%.
const spareProcessors = 2

// paceCollector sets the garbage allowance now, and again after every collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	return int(min(max(100*garbageBytes/max(liveBytes, 1), minGCPercent), maxGCPercent))
}
