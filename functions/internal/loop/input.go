package loop

import (
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Section is a stretch of a task's life in which it is given only the events
// that the section itself asked for. Sections nest, and nil is the outermost.
type Section struct {
	parent *Section
	over   bool
}

// live returns the section that has inherited the events of s.
func (s *Section) live() *Section {
	for s != nil && s.over {
		s = s.parent
	}
	return s
}

// input is a task's input gate. An event that it turns away waits, in order.
type input struct {
	section *Section // the innermost that has begun
	waiting []event
	wake    *timer // for the first of them that may now run
}

type event struct {
	section *Section
	run     func()
	opens   bool // it begins a section, and so goes before any other event
}

// Section returns the section that the running code is in.
func (t *Task) Section() *Section { return t.input.section }

// Block lets in no event but those that fn asks for, from now until fn calls
// done. fn has a turn of its own, so that its caller's events are kept out too.
func (t *Task) Block(fn func(done func())) { t.BlockFor(limits.CriticalSection, fn) }

// BlockFor is Block with another limit on how long fn may take before the task is killed.
func (t *Task) BlockFor(limit time.Duration, fn func(done func())) {
	in, s := &t.input, &Section{parent: t.input.section}
	begin := func() {
		in.section = s
		overdue := t.loop.schedule(t, limit, func() {
			t.Kill(fmt.Errorf("blockConcurrencyWhile() or a transaction took more than %v", limit))
		})
		t.deadlines = append(t.deadlines, overdue)
		fn(func() {
			t.loop.cancel(overdue)
			t.deadlines = slices.DeleteFunc(t.deadlines, func(d *timer) bool { return d == overdue })
			s.over = true
			in.section = in.section.live()
			t.touch()
		})
	}
	at := 0
	for at < len(in.waiting) && in.waiting[at].opens {
		at++
	}
	in.waiting = slices.Insert(in.waiting, at, event{section: s.parent, run: begin, opens: true})
	t.touch()
}

// Later gives fn a turn of its own, as an event of a section.
func (t *Task) Later(section *Section, fn func()) {
	t.input.waiting = append(t.input.waiting, event{section: section, run: fn})
	t.touch()
}

// admit is Later for the loop itself: between turns, fn may have its own at once.
func (t *Task) admit(section *Section, fn func()) {
	if in := &t.input; len(in.waiting) == 0 && section.live() == in.section {
		t.loop.turn(t, fn)
	} else {
		t.Later(section, fn)
	}
}

// next returns the index of the first waiting event that may run, or -1.
func (in *input) next() int {
	return slices.IndexFunc(in.waiting, func(e event) bool { return e.section.live() == in.section })
}

// openInput arranges a turn for the next waiting event. That goes by a timer,
// so that an endless chain of sections cannot starve the other tasks.
func (t *Task) openInput() {
	in := &t.input
	if in.wake != nil || in.next() < 0 {
		return
	}
	in.wake = t.loop.schedule(t, 0, func() {
		in.wake = nil
		if i := in.next(); i >= 0 {
			e := in.waiting[i]
			in.waiting = slices.Delete(in.waiting, i, i+1)
			e.run()
		}
	})
}
