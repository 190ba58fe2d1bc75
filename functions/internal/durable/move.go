package durable

import (
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// longestWindow bounds the wait between attempts to move an object that is never idle.
const longestWindow = 5 * time.Minute

// tally counts an instance's calls by the node that they come from, a window at a time.
type tally struct {
	winner chan string

	mu     sync.Mutex
	since  time.Time
	window time.Duration
	total  int
	calls  map[string]int
}

func newTally(now time.Time) *tally {
	return &tally{winner: make(chan string, 1), since: now, window: limits.MoveWindow, calls: map[string]int{}}
}

// favourite receives each node that has made most of a window's calls. A nil tally has none.
func (t *tally) favourite() <-chan string {
	if t == nil {
		return nil
	}
	return t.winner
}

// count takes "" for a call that would gain nothing by a move.
func (t *tally) count(from string, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[from]++
	if t.total++; t.total < limits.MoveCalls || now.Sub(t.since) < t.window {
		return
	}
	for node, calls := range t.calls {
		if node != "" && 3*calls > 2*t.total && len(t.winner) == 0 {
			t.winner <- node
		}
	}
	clear(t.calls)
	t.since, t.total = now, 0
}

func (t *tally) backOff() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.window = min(2*t.window, longestWindow)
}

// move evicts an instance so that node may wake it, and reports whether it has.
// A move is only for speed, so it fails no call and closes no socket.
func (d *Directory) move(in *instance, node string) bool {
	if node == d.Cluster.Self().ID || !d.isHost(node) || d.rosters.HasSockets(in.at) {
		return false
	}
	pause := make(chan struct{})
	in.pause.Store(&pause)
	defer close(pause)
	defer in.pause.Store(nil)
	for deadline := time.Now().Add(limits.MovePause); !in.exchange.Evict(); time.Sleep(drainPoll) {
		if time.Now().After(deadline) {
			in.callers.backOff()
			return false
		}
	}
	if !d.rosters.HasSockets(in.at) { // as one of its last calls may have brought
		d.routes.bequeath(in.at, node)
	}
	return true
}
