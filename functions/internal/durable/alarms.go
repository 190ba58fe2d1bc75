package durable

import (
	"errors"
	"math"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	// The store's index is read at least this often, in case the clock has jumped.
	longestNap = 10 * time.Second

	// alarmPause is the wait after an obstacle that is not the handler's doing.
	alarmPause = time.Second

	restPerScan = 4 // times its length, so that a backlog of alarms cannot take a processor
)

// alarms rings each alarm of the store's index when it is due. An alarm leaves
// the index only by a commit after its handler, so it rings at least once.
//
// In a cluster each core node reads the index, and tries the alarms of the objects
// that it has and a share of the others. Only the node with the claim can ring one.
type alarms struct {
	directory *Directory
	nudged    chan struct{}

	mu      sync.Mutex
	next    int64 // when the index will be read again, in Unix milliseconds
	ringing map[host.Address]bool
	shares  map[uint64]int // of those, by namespace

	passed      map[host.Address]bool // found on other nodes, and left alone until passedUntil
	passedUntil time.Time
}

func newAlarms(d *Directory) *alarms {
	return &alarms{directory: d, nudged: make(chan struct{}, 1), ringing: map[host.Address]bool{}, shares: map[uint64]int{}, passed: map[host.Address]bool{}}
}

func (a *alarms) run() {
	d := a.directory
	defer d.Pages.WatchAlarms(a.expect)()
	for {
		began := time.Now()
		a.scan(began)
		if !pause.For(d.ctx, restPerScan*time.Since(began)) || !a.nap() {
			return
		}
	}
}

// expect has the index read again no later than due.
func (a *alarms) expect(due int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if due < a.next {
		a.next = due
		select {
		case a.nudged <- struct{}{}:
		default:
		}
	}
}

// nap waits for the next time that is expected, and reports false at the end.
func (a *alarms) nap() bool {
	for {
		a.mu.Lock()
		left := time.Until(time.UnixMilli(a.next))
		a.mu.Unlock()
		select {
		case <-time.After(min(left, longestNap)):
			return true
		case <-a.nudged:
		case <-a.directory.ctx.Done():
			return false
		}
	}
}

func (a *alarms) scan(now time.Time) {
	d := a.directory
	a.mu.Lock()
	if a.next = math.MaxInt64; now.After(a.passedUntil) {
		clear(a.passed)
		a.passedUntil = now.Add(alarmPause)
	}
	a.mu.Unlock()
	a.expect(now.Add(longestNap).UnixMilli())
	ours := d.share()
	err := d.Pages.Alarms(d.ctx, func(id pages.ID, due int64) bool {
		if due > now.UnixMilli() {
			a.expect(due)
			return false
		}
		at := host.Address{Namespace: id.Namespace, ID: id.Object}
		if !ours(at) || a.hasPassed(at) {
			a.expect(now.Add(alarmPause).UnixMilli()) // the object may move, or its node die
			return true
		}
		return a.begin(at)
	})
	if errors.Is(err, kvstore.ErrUnavailable) {
		a.expect(time.Now().Add(alarmPause).UnixMilli())
	} else if err != nil && d.ctx.Err() == nil {
		d.Log.Warn("the alarms could not be read", "error", err)
	}
}

// pass leaves an alarm to another node for a while.
func (a *alarms) pass(at host.Address) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.passed[at] = true
}

func (a *alarms) hasPassed(at host.Address) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.passed[at]
}

// begin rings an alarm if its namespace has room, and reports whether any other has.
func (a *alarms) begin(at host.Address) (room bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.ringing) >= limits.AlarmsAtOnce {
		return false
	}
	if !a.ringing[at] && a.shares[at.Namespace] < limits.AlarmsAtOnce/2 {
		a.ringing[at] = true
		a.shares[at.Namespace]++
		a.directory.keepers.Go(func() {
			if !a.directory.ring(at) {
				pause.For(a.directory.ctx, alarmPause)
			}
			a.finish(at)
		})
	}
	return true
}

func (a *alarms) finish(at host.Address) {
	a.mu.Lock()
	delete(a.ringing, at)
	if a.shares[at.Namespace]--; a.shares[at.Namespace] == 0 {
		delete(a.shares, at.Namespace)
	}
	a.mu.Unlock()
	a.expect(0)
}
