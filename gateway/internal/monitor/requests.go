package monitor

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/gateway/internal/edge"
)

// kind tells requests apart. Each field comes from a table in the code, so no
// client can add to the kinds, and their number is bounded.
type kind struct{ api, method, operation string }

// series is the counters of one kind of request.
type series struct {
	api, operation string // its labels

	answers        [5]atomic.Int64 // by statusClass
	received, sent atomic.Int64
	latency        histogram
}

func statusClass(status int) int { return status/100 - 1 }

// requests holds a series for each kind that has been seen. The map is replaced
// rather than changed, so that counting takes no lock and allocates nothing.
type requests struct {
	adding sync.Mutex
	kinds  atomic.Pointer[map[kind]*series]
}

func (r *requests) count(api string, served edge.Served) {
	k := kind{api, served.Method, served.Request.Trace.Operation}
	s := r.current()[k]
	if s == nil {
		s = r.add(k)
	}
	s.answers[statusClass(served.Status)].Add(1)
	s.received.Add(served.Received)
	s.sent.Add(served.Sent)
	s.latency.observe(served.Took)
}

func (r *requests) current() map[kind]*series {
	if kinds := r.kinds.Load(); kinds != nil {
		return *kinds
	}
	return nil
}

func (r *requests) add(k kind) *series {
	r.adding.Lock()
	defer r.adding.Unlock()
	if s := r.current()[k]; s != nil {
		return s
	}
	k.method = strings.Clone(k.method) // or it would keep its whole request, secrets included
	s := &series{api: k.api, operation: edge.OperationName(k.method, k.operation)}
	kinds := map[kind]*series{k: s}
	maps.Copy(kinds, r.current())
	r.kinds.Store(&kinds)
	return s
}

func (r *requests) all() []*series {
	return slices.SortedFunc(maps.Values(r.current()), func(a, b *series) int {
		return cmp.Or(cmp.Compare(a.api, b.api), cmp.Compare(a.operation, b.operation))
	})
}

func (r *requests) write(p *page) {
	all := r.all()
	answers := p.counter("ledge_requests_total", "Requests that have ended.")
	for _, s := range all {
		for class := range s.answers {
			// Failures show from zero, or a rate would miss the first of them.
			if n := s.answers[class].Load(); n > 0 || class >= statusClass(400) {
				answers.add(n, "api", s.api, "operation", s.operation, "status", strconv.Itoa(class+1)+"xx")
			}
		}
	}
	latency := p.family("histogram", "ledge_request_duration_seconds", "Time from a request's head to the last byte of its answer.")
	for _, s := range all {
		s.latency.write(latency, "api", s.api, "operation", s.operation)
	}
	received := p.counter("ledge_request_bytes_total", "Bytes in the bodies of requests.")
	for _, s := range all {
		received.add(s.received.Load(), "api", s.api, "operation", s.operation)
	}
	sent := p.counter("ledge_response_bytes_total", "Bytes in the bodies of answers.")
	for _, s := range all {
		sent.add(s.sent.Load(), "api", s.api, "operation", s.operation)
	}
}
