// Package guard holds a runner's JavaScript to its CPU and memory limits.
//
// A process has one isolate and one processor, so the process's own clock and
// heap are the script's, garbage collection included. A turn that overruns is
// first interrupted, which costs only its request. Native code (a regular
// expression, a sort) ignores interrupts; then the whole runner has to go.
package guard

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	patrolEvery    = 10 * time.Millisecond
	interruptGrace = 100 * time.Millisecond // of CPU, for an interrupt to take effect
	busyAfter      = 50 * time.Millisecond  // of CPU, before the server hears of a long turn
	busyRepeat     = time.Second

	// Reading the CPU clock is a system call, so a turn that follows another this
	// closely starts from that one's last reading.
	backToBack = 20 * time.Microsecond

	goStackBytes = 32 << 20 // native recursion, such as a deep JSON.parse, ends here
	gcPercent    = 200      // at 100, a small script that streams is collected every few chunks
)

// The reasons given for stopping a script.
var (
	ErrCPU    = errors.New("exceeded the CPU time limit")
	ErrMemory = errors.New("exceeded the memory limit")
)

// Hooks are how a Guard acts. They are called from any goroutine.
type Hooks struct {
	Interrupt func(reason error)
	Busy      func(busy bool)
	Spent     func(cpu time.Duration) // by a turn, however it ends
	Footprint func(bytes int64)       // when it has changed a good deal
	Flush     func()                  // now and then in a long turn
	Die       func(reason error)      // does not return
}

// Guard watches one turn of JavaScript at a time.
type Guard struct {
	hooks   Hooks
	timer   *time.Timer
	program program
	overrun atomic.Bool

	mu        sync.Mutex
	memory    memory
	running   bool
	patrolled bool          // the timer is set
	began     time.Duration // or ended, between turns
	ended     time.Time
	allowance time.Duration
	saidBusy  time.Time
}

// New fits the Go runtime to a runner's limits and returns its guard.
func New(hooks Hooks) *Guard {
	runtime.GOMAXPROCS(1)
	debug.SetMaxStack(goStackBytes)
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(limits.MemoryBytes + 2*slackBytes)

	g := &Guard{hooks: hooks, program: findProgram(), memory: newMemory(), patrolled: true}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timer = time.AfterFunc(patrolEvery, g.patrol)
	return g
}

// Begin starts a turn that may use allowance of CPU time.
func (g *Guard) Begin(allowance time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running, g.allowance = true, allowance; time.Since(g.ended) > backToBack {
		g.began = cpuTime()
	}
	if !g.patrolled {
		g.patrolled = true
		g.timer.Reset(patrolEvery)
	}
}

// End finishes a turn and returns what is left of its allowance, which is
// negative if it overran. No interrupt arrives after it.
func (g *Guard) End() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running = false
	g.overrun.Store(false)
	used := cpuTime() - g.began
	g.began, g.ended = g.began+used, time.Now()
	g.hooks.Spent(used)
	g.checkMemory()
	if !g.saidBusy.IsZero() {
		g.saidBusy = time.Time{}
		g.hooks.Busy(false)
	}
	return g.allowance - used
}

func (g *Guard) patrol() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.patrolled = g.running; !g.running {
		return // an idle runner sets no timers
	}
	g.checkMemory()
	used := cpuTime() - g.began
	switch {
	case used > g.allowance+interruptGrace:
		g.die(ErrCPU)
	case used > g.allowance:
		g.hooks.Interrupt(ErrCPU)
		g.overrun.Store(true)
	}
	if used > busyAfter && time.Since(g.saidBusy) > busyRepeat {
		g.saidBusy = time.Now()
		g.hooks.Busy(true)
	}
	g.hooks.Flush()
	g.timer.Reset(patrolEvery)
}

func (g *Guard) checkMemory() {
	moved, err := g.memory.check()
	if err != nil {
		g.die(err)
	}
	if moved {
		g.hooks.Footprint(g.memory.footprint())
	}
}

func (g *Guard) die(reason error) {
	if g.running {
		g.hooks.Spent(cpuTime() - g.began)
	}
	g.hooks.Die(reason)
}

func cpuTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // fails only for an unknown clock
	return time.Duration(now.Nano())
}
