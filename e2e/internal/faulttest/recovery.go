package faulttest

import (
	"fmt"
	"sync"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// Service has resumed for a client once steadyCalls in a row have succeeded,
// each within promptCall, and none has failed since.
const (
	steadyCalls = 10
	promptCall  = time.Second

	maxOutage = time.Minute // far past the promise, so that a miss is measured
)

// A client makes one kind of call on one node.
type client struct {
	kind

	mu       sync.Mutex
	outcomes []outcome // in the order in which the calls began
}

type outcome struct {
	began, ended time.Time
	err          error
}

func (c *client) begin() (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outcomes = append(c.outcomes, outcome{began: time.Now()})
	return len(c.outcomes) - 1
}

func (c *client) end(n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outcomes[n].ended, c.outcomes[n].err = time.Now(), err
}

// A recovery is what one client saw after a fault.
type recovery struct {
	outage  time.Duration // until its last bad call had ended, and a good one too
	steady  bool
	failed  int
	lastErr error
}

func (c *client) recovery(fault time.Time) (r recovery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	good := 0
	for _, o := range c.outcomes {
		if o.ended.IsZero() {
			break // it may yet fail
		}
		switch {
		case o.ended.Before(fault):
			continue
		case o.err != nil:
			good, r.failed, r.lastErr = 0, r.failed+1, o.err
		case good < steadyCalls && (o.began.Before(fault) || o.ended.Sub(o.began) > promptCall):
			good = 0
		default:
			good++
		}
		if good <= 1 {
			r.outage = max(r.outage, o.ended.Sub(fault))
		}
	}
	r.steady = good >= steadyCalls
	return r
}

// Resumed waits until every client of nodes is served well again. It logs how
// long after the fault that began for each workload, and returns the longest.
func (l *Load) Resumed(what string, fault time.Time, nodes ...*ledgetest.Server) (longest time.Duration) {
	l.t.Helper()
	var report string
	for i, k := range l.kinds {
		var outage time.Duration
		failed := 0
		for _, node := range nodes {
			r := l.awaitRecovery(what, fault, node, l.crews[node].clients[i])
			outage, failed = max(outage, r.outage), failed+r.failed
		}
		longest = max(longest, outage)
		report += fmt.Sprintf("; %s %.1f s, %d failed", k.name, outage.Seconds(), failed)
	}
	l.t.Logf("%.1f s after %s, all calls were served%s", longest.Seconds(), what, report)
	return longest
}

func (l *Load) awaitRecovery(what string, fault time.Time, node *ledgetest.Server, c *client) recovery {
	l.t.Helper()
	for deadline := time.Now().Add(maxOutage); ; time.Sleep(20 * time.Millisecond) {
		r := c.recovery(fault)
		if r.steady {
			return r
		}
		if time.Now().After(deadline) {
			l.t.Fatalf("after %s, %s through %s did not resume; %d calls failed, the last with: %v", what, c.name, node.URL.Host, r.failed, r.lastErr)
		}
	}
}
