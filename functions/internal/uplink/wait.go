package uplink

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

const (
	briskWait  = 5 * time.Millisecond // under the 10 ms after which Go preempts a goroutine
	briskAfter = 8                    // waits in a row that were shorter than briskWait
	longest    = time.Hour            // poll takes milliseconds in 32 bits
)

// waiter waits for input.
//
// When Go sees its only processor go idle and come back, it wakes a monitor
// thread that then naps in steps of 20 µs, which costs more than a small request
// does. So while frames come briskly, a wait is hidden from the scheduler, and
// the monitor settles to one look in 10 ms. Once they stop, all threads sleep.
type waiter struct{ streak int }

func (w *waiter) wait(deadline time.Time) bool {
	runtime.Gosched() // the collector's turn
	began, patience := time.Now(), longest
	if !deadline.IsZero() {
		patience = min(max(deadline.Sub(began), 0), longest)
	}
	var ready bool
	if w.streak >= briskAfter {
		ready = pollUnseen(min(patience, briskWait))
	} else {
		ready = poll(patience)
	}
	if w.streak = min(w.streak+1, briskAfter); time.Since(began) >= briskWait {
		w.streak = 0
	}
	return ready
}

// poll may give up early, when a signal comes.
func poll(patience time.Duration) bool {
	millis := (patience + time.Millisecond - 1).Milliseconds()
	n, _ := unix.Poll([]unix.PollFd{{Fd: wire.RunnerIn, Events: unix.POLLIN}}, int(millis))
	return n > 0
}
