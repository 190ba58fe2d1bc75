package functions_test

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkColdStart calls scripts that have no runner, with a pause between
// them for the spare to be replaced.
func BenchmarkColdStart(b *testing.B) {
	f := newFixture(b)
	f.check(f.Close())
	f.open(1)
	scripts := []string{"one", "other"}
	for _, name := range scripts {
		f.check(f.deploy(name, handler(`return new Response(new URL(request.url).pathname)`), 0))
	}
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		time.Sleep(50 * time.Millisecond)
		began := time.Now()
		f.answers(get(scripts[i%2], "/"), "/") // which evicts the other
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
}
