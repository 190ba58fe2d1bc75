//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/faulttest"
	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const (
	promisedOutage = 10 * time.Second
	outageAttempts = 3
)

// expectShortOutage holds a scenario to the promised outage. A busy machine can
// only lengthen one, so a miss is tried again on a new cluster, and a product that
// is too slow misses every time. Any other failure counts at once.
func expectShortOutage(t *testing.T, scenario func(*testing.T) time.Duration) {
	var misses []time.Duration
	for len(misses) < outageAttempts {
		var outage time.Duration
		if !t.Run("attempt", func(t *testing.T) { outage = scenario(t) }) || outage <= promisedOutage {
			return
		}
		t.Logf("MISSED: the outage lasted %v", outage)
		misses = append(misses, outage)
	}
	t.Errorf("service resumed after %v, and %v is promised", misses, promisedOutage)
}

// outlast harms a node until the others have resumed and its lease has lapsed,
// reads everything without it, and then brings it back. It returns the longer
// of the outages that its going and its coming caused on the others.
func outlast(t *testing.T, c *ledgetest.Cluster, load *faulttest.Load, victim *ledgetest.Server, fault string, harm, mend func()) time.Duration {
	t.Helper()
	id := nodeID(t, victim)
	others := slices.DeleteFunc(slices.Clone(c.Nodes), func(s *ledgetest.Server) bool { return s == victim })

	harmed := time.Now()
	harm()
	awaitNode(t, others[0], id, "down")
	going := load.Resumed(fault, harmed, others...)
	load.ExpectFiles(others[1])

	mended := time.Now()
	mend()
	awaitNode(t, others[0], id, "up")
	load.Resumed("the node's return, on that node", mended, victim)
	return max(going, load.Resumed("the node's return", mended, others...))
}

func TestClusterOutlastsTheKillOfEachNode(t *testing.T) {
	t.Parallel()
	expectShortOutage(t, func(t *testing.T) (outage time.Duration) {
		c := ledgetest.NewCluster(t, 3)
		load := faulttest.Start(t, counterProject, c.Nodes...)
		for i, victim := range c.Nodes {
			kill := func() { victim.Kill(); load.Detach(victim) }
			restart := func() { victim.Start(); load.Attach(victim) }
			outage = max(outage, outlast(t, c, load, victim, fmt.Sprint("kill -9 of node ", i+1), kill, restart))
		}
		load.Finish(c.Nodes[2])
		return outage
	})
}

func TestClusterOutlastsANodePausedPastItsLease(t *testing.T) {
	t.Parallel()
	expectShortOutage(t, func(t *testing.T) time.Duration {
		c := ledgetest.NewCluster(t, 3)
		load, victim := faulttest.Start(t, counterProject, c.Nodes...), c.Nodes[0] // the first node leads
		pause, resume := func() { victim.Signal(syscall.SIGSTOP) }, func() { victim.Signal(syscall.SIGCONT) }
		t.Cleanup(resume) // or a failure would leave its clients waiting
		outage := outlast(t, c, load, victim, "SIGSTOP", pause, resume)
		load.Finish(victim)
		return outage
	})
}
