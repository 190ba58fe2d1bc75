package loop

import (
	"container/heap"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

type timer struct {
	id    int64
	task  *Task
	due   time.Time
	fire  func()
	index int // in the heap, or -1

	gated   bool // it is the script's, and waits for the input gate
	section *Section
}

// SetTimer calls fn after delay, and again every delay if repeat is set.
func (t *Task) SetTimer(delay time.Duration, repeat bool, fn func()) (id int64, err error) {
	if len(t.timers) >= limits.Timers {
		return 0, fmt.Errorf("a request may have at most %d timers", limits.Timers)
	}
	var self *timer
	context := t.loop.context
	self = t.loop.schedule(t, delay, func() {
		if t.timers[self.id] == nil {
			return // it was cleared while it waited at the gate
		}
		if repeat {
			self.due = time.Now().Add(max(delay, time.Millisecond))
			heap.Push(&t.loop.timers, self)
		} else {
			delete(t.timers, self.id)
		}
		t.loop.context = context
		fn()
	})
	self.gated, self.section = true, t.Section()
	if t.timers == nil {
		t.timers = map[int64]*timer{}
	}
	t.timers[self.id] = self
	return self.id, nil
}

// ClearTimer cancels one of the task's timers, if it is still set.
func (t *Task) ClearTimer(id int64) {
	t.loop.cancel(t.timers[id])
	delete(t.timers, id)
}

// NextTimer returns when FireTimer should next be called.
func (l *Loop) NextTimer() (due time.Time, ok bool) {
	if len(l.timers) == 0 {
		return time.Time{}, false
	}
	return l.timers[0].due, true
}

// FireTimer runs the earliest timer's turn, if it is due.
func (l *Loop) FireTimer(now time.Time) (fired bool) {
	if len(l.timers) == 0 || l.timers[0].due.After(now) {
		return false
	}
	if next := heap.Pop(&l.timers).(*timer); next.gated {
		next.task.admit(next.section, next.fire)
		l.settle()
	} else {
		l.turn(next.task, next.fire)
	}
	return true
}

func (l *Loop) schedule(t *Task, delay time.Duration, fire func()) *timer {
	l.timerID++
	timer := &timer{id: l.timerID, task: t, due: time.Now().Add(delay), fire: fire}
	heap.Push(&l.timers, timer)
	return timer
}

func (l *Loop) cancel(t *timer) {
	if t != nil && t.index >= 0 {
		heap.Remove(&l.timers, t.index)
	}
}

// timerHeap orders timers by when they are due, then by when they were set.
type timerHeap []*timer

func (h *timerHeap) Len() int { return len(*h) }

func (h *timerHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.due.Before(b.due) || a.due.Equal(b.due) && a.id < b.id
}

func (h *timerHeap) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *timerHeap) Push(item any) {
	t := item.(*timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	s, last := *h, len(*h)-1
	t := s[last]
	s[last], *h, t.index = nil, s[:last], -1
	return t
}
