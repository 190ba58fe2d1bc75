package segment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

// race reads a span of a segment that has shards on other nodes. It asks for
// the wanted shard alone. Once that has failed or is late, it asks for enough
// of the others to decode it, replaces each of those that fails or is late in
// turn, and ends as soon as what has arrived will do.
type race struct {
	*window
	wanted  int
	unasked []int
	out     shardSet // asked for, and not answered
	prompt  shardSet // those of out that are not late
	events  chan answer
	timed   bool // an answer from another node has been seen
}

// answer is what one shard gave. With no window, it says that the shard is late.
type answer struct {
	shard  int
	window *window       // has buffers of its own, since the race may be over
	took   time.Duration // zero unless another node sent it whole
}

func (s *Store) race(l Layout, span span) (*buffer.Buffer, error) {
	r := race{window: s.newWindow(l, span.row, span.rows()), wanted: span.shard, events: make(chan answer, 2*len(l.Drives))}
	defer r.release()
	for i := range l.Drives {
		r.unasked = append(r.unasked, (r.wanted+i)%len(l.Drives))
	}
	for !r.yields(r.wanted) {
		if r.askEnough(); r.out == 0 {
			break
		}
		r.take(<-r.events)
	}
	if !r.yields(r.wanted) && errors.Is(r.cause, vfs.ErrUnreachable) {
		return nil, fmt.Errorf("segment %x needs a shard, and %w", l.ID, vfs.ErrUnreachable)
	}
	if err := r.rebuild(1 << r.wanted); err != nil {
		return nil, err
	}
	return r.detach(r.wanted), nil
}

func (r *race) askEnough() {
	for len(r.unasked) > 0 && !r.prompt.has(r.wanted) && r.fewestGood()+r.prompt.count() < r.K {
		shard := slices.MinFunc(r.unasked, func(a, b int) int { return cmp.Compare(r.cost(a), r.cost(b)) })
		r.unasked = slices.DeleteFunc(r.unasked, func(other int) bool { return other == shard })
		r.out, r.prompt = r.out|1<<shard, r.prompt|1<<shard
		go r.store.fetch(r.store.newWindow(r.Layout, r.first, len(r.good)), shard, r.events)
	}
}

// cost orders the shards to ask for.
func (r *race) cost(shard int) int {
	switch d := r.store.online(r.Layout, shard); {
	case d == nil:
		return 4
	case r.store.lag.behind(d.Node):
		return 3
	case shard == r.wanted:
		return 0
	case d.Remote():
		return 2
	}
	return 1
}

func (r *race) take(a answer) {
	if r.prompt &^= 1 << a.shard; a.window == nil {
		return
	}
	r.out &^= 1 << a.shard
	r.absorb(a.window, a.shard)
	if a.took > 0 && !r.timed { // only the first: a slow node must not set the standard
		r.timed = true
		r.store.lag.observe(a.took)
	}
}

// fetch loads one shard into w, and sends at most two answers.
func (s *Store) fetch(w *window, shard int, events chan<- answer) {
	d, began := s.drives.Drive(w.Drives[shard]), time.Now()
	remote := d != nil && d.Remote()
	if remote {
		defer s.lag.watch(d.Node, func() { events <- answer{shard: shard} })()
	}
	a := answer{shard: shard, window: w}
	switch intact := w.load(shard); {
	case intact && remote:
		a.took = time.Since(began)
	case !intact && d != nil && d.Online():
		s.Forget(w.ID) // another node may have repaired the file since it was opened
		s.damaged(w.ID)
	}
	events <- a
}
