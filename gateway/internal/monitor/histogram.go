package monitor

import (
	"slices"
	"sync/atomic"
	"time"
)

const boundCount = 14

// bounds reach from a cached read to a large transfer.
func bounds() [boundCount]time.Duration {
	const ms = time.Millisecond
	return [...]time.Duration{
		ms / 4, ms, 5 * ms / 2, 5 * ms, 10 * ms, 25 * ms, 50 * ms, 100 * ms, 250 * ms, 500 * ms,
		time.Second, 5 * time.Second, 30 * time.Second, 5 * time.Minute,
	}
}

// histogram counts durations without a lock.
type histogram struct {
	buckets [boundCount + 1]atomic.Int64 // each only its own share; the last is unbounded
	micros  atomic.Int64                 // nanoseconds would overflow in a month at full load
}

func (h *histogram) observe(took time.Duration) {
	limits := bounds()
	bucket, _ := slices.BinarySearch(limits[:], took)
	h.buckets[bucket].Add(1)
	h.micros.Add(took.Round(time.Microsecond).Microseconds())
}

func (h *histogram) seconds() float64 { return float64(h.micros.Load()) / 1e6 }

// write derives the count from the buckets, so that they agree in mid-request.
func (h *histogram) write(f family, labels ...string) {
	var count int64
	for i, bound := range bounds() {
		count += h.buckets[i].Load()
		f.part("_bucket").add(count, append(slices.Clip(labels), "le", decimal(bound.Seconds()))...)
	}
	count += h.buckets[boundCount].Load()
	f.part("_bucket").add(count, append(slices.Clip(labels), "le", "+Inf")...)
	f.part("_sum").addFloat(h.seconds(), labels...)
	f.part("_count").add(count, labels...)
}
