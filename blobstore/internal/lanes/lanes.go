// Package lanes computes the MD5 of several streams at once.
//
// Each step of MD5 waits for the one before, so one stream leaves most of a core
// idle, and it is most of what a large upload costs. With AVX-512, four streams
// take little longer than one. Without it, every hash is crypto/md5's.
package lanes

import (
	"math"
	"runtime"
	"slices"
	"sync"
)

const (
	width     = 4
	turnBytes = 64 << 10 // of each stream, between two chances for another to join
)

// Engine brings together the long writes that are made at the same time.
type Engine struct {
	sines [64]uint32
	alone int // so many jobs get a processor each, before any share one

	mu     sync.Mutex
	groups []*group
}

// group is up to width jobs, which one goroutine advances together.
type group struct{ jobs []*job }

type job struct {
	digest *digest
	data   []byte // whole blocks
	done   chan struct{}
}

// NewEngine returns an Engine, which runs nothing while it is not in use.
func NewEngine() *Engine {
	e := &Engine{alone: runtime.GOMAXPROCS(0) / 2}
	for i := range e.sines {
		e.sines[i] = uint32(math.Abs(math.Sin(float64(i+1))) * (1 << 32))
	}
	return e
}

// run hashes data into d, which stands at the end of a block.
func (e *Engine) run(d *digest, data []byte) {
	j := &job{digest: d, data: data, done: make(chan struct{})}
	e.mu.Lock()
	if i := slices.IndexFunc(e.groups, func(g *group) bool { return len(g.jobs) < width }); i >= 0 && len(e.groups) >= e.alone {
		e.groups[i].jobs = append(e.groups[i].jobs, j)
	} else {
		g := &group{jobs: []*job{j}}
		e.groups = append(e.groups, g)
		go e.drive(g)
	}
	e.mu.Unlock()
	<-j.done
}

func (e *Engine) drive(g *group) {
	runtime.Gosched() // whatever else is ready may bring work for the empty lanes
	for jobs := e.regroup(g); len(jobs) > 0; jobs = e.regroup(g) {
		size := turnBytes
		for _, j := range jobs {
			size = min(size, len(j.data))
		}
		e.advance(jobs, size)
		for _, j := range jobs {
			j.data = j.data[size:]
		}
	}
}

// regroup lets finished jobs go, and returns the others. With none, the group ends.
func (e *Engine) regroup(g *group) []*job {
	e.mu.Lock()
	defer e.mu.Unlock()
	g.jobs = slices.DeleteFunc(g.jobs, func(j *job) bool {
		if len(j.data) > 0 {
			return false
		}
		close(j.done)
		return true
	})
	if len(g.jobs) == 0 {
		e.groups = slices.DeleteFunc(e.groups, func(other *group) bool { return other == g })
	}
	return g.jobs
}

func (e *Engine) advance(jobs []*job, size int) {
	if len(jobs) == 1 { // alone, scalar code is quicker
		jobs[0].digest.plain(jobs[0].data[:size])
		return
	}
	var state [4][width]uint32
	var data [width]*byte
	for lane := range width {
		j := jobs[lane%len(jobs)] // an empty lane repeats another's work
		data[lane] = &j.data[0]
		j.digest.lend(&state, lane)
	}
	blocks(&state, &data, size, &e.sines)
	for lane, j := range jobs {
		j.digest.takeBack(&state, lane, size)
	}
}
