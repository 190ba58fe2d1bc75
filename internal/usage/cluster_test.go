package usage

import (
	"testing"

	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/storetest"
)

func TestAReportHasEveryNodesLatestCounts(t *testing.T) {
	stack := storetest.New(t)
	bucket := must(stack.Blobs.CreateBucket(t.Context(), "photos", "root"))
	var meters []*Meter
	for _, node := range clustertest.Over(t, stack.Meta, 3).Nodes {
		meter := New(Config{Meta: stack.Meta, Blobs: stack.Blobs, Cluster: node})
		defer meter.Close()
		meters = append(meters, meter)
	}
	for round, reporter := range meters {
		for _, meter := range meters {
			meter.Record(bucket.Account(), Account{}, Counts{ClassB: 1})
		}
		if got, want := must(reporter.Report(t.Context(), Query{})).ClassB, int64(3*(round+1)); got != want {
			t.Errorf("node %d reports %d reads, want %d", round, got, want)
		}
	}
}
