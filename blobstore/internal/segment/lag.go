package segment

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A read from another node is late once it has taken lateFactor times as
	// long as is usual here, which on an edge node is a long way.
	lateFactor = 4
	minLateAge = 20 * time.Millisecond // above a seek, and the jitter of a busy machine

	minFarAge = 10 * time.Millisecond // of the usual read, for the drives to count as far away

	smoothing = 8 // reads that it takes for what is usual to follow a change
)

// lag knows which nodes are slow: those that owe an answer which is late. So a
// node costs one wait however many reads need it, and is forgiven when it answers.
type lag struct {
	far atomic.Bool

	mu    sync.Mutex
	usual time.Duration
	late  map[string]int // reads, by node
}

func (l *lag) observe(took time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.usual == 0 {
		l.usual = took
	}
	l.usual += (took - l.usual) / smoothing
	l.far.Store(l.usual >= minFarAge)
}

func (l *lag) behind(node string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.late[node] > 0
}

// watch calls overdue if a read from node is late, unless done comes first.
func (l *lag) watch(node string, overdue func()) (done func()) {
	l.mu.Lock()
	allowed := max(minLateAge, lateFactor*l.usual)
	l.mu.Unlock()
	timer := time.AfterFunc(allowed, func() {
		l.count(node, 1)
		overdue()
	})
	return func() {
		if !timer.Stop() {
			l.count(node, -1)
		}
	}
}

func (l *lag) count(node string, reads int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.late[node] += reads; l.late[node] == 0 {
		delete(l.late, node)
	}
}
