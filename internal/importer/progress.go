package importer

import (
	"slices"
	"sync"
	"sync/atomic"
)

// maxFailures bounds the failures that a run names. It counts them all.
const maxFailures = 100

// Progress is how far a run has come. Each object that is done is counted once.
type Progress struct {
	TotalBytes  int64 // of what has been listed so far
	DoneBytes   int64
	CopiedBytes int64

	Copied   int
	SizeOnly int // of Copied, those for which the source gave no digest to verify
	Present  int // here already
	Kept     int // written here, and left as they are
	Deleted  int // deleted here, and left out
	Vanished int // deleted at the source after they were listed
	Failed   int
	Failures []Failure

	TagsRefused bool // so copies may lack tags that their sources have
}

// Failure is an object that could not be copied.
type Failure struct{ Key, Cause string }

type tally struct {
	mu       sync.Mutex
	progress Progress
	underway map[*atomic.Int64]int64 // the bytes received, and those expected
	streak   int                     // failures since the last success, but for those of unfit objects
}

func (t *tally) found(size int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress.TotalBytes += size
}

func (t *tally) begin(received *atomic.Int64, size int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.underway == nil {
		t.underway = map[*atomic.Int64]int64{}
	}
	t.underway[received] = size
}

// end counts an object, and returns how many in a row have failed.
func (t *tally) end(received *atomic.Int64, key string, result outcome, err error) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	p, size := &t.progress, t.underway[received]
	delete(t.underway, received)
	p.DoneBytes += size
	if err != nil {
		if p.Failed++; p.Failed <= maxFailures {
			p.Failures = append(p.Failures, Failure{key, err.Error()})
		}
		if !unfit(err) {
			t.streak++
		}
		return t.streak
	}
	t.streak = 0
	switch result {
	case copiedSize:
		p.SizeOnly++
		fallthrough
	case copied:
		p.Copied++
		p.CopiedBytes += size
	case present:
		p.Present++
	case kept:
		p.Kept++
	case deleted:
		p.Deleted++
	case absent:
		p.Vanished++
	}
	return 0
}

func (t *tally) snapshot() Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.progress
	p.Failures = slices.Clone(p.Failures)
	for received, size := range t.underway {
		p.DoneBytes += min(received.Load(), size)
	}
	p.TotalBytes = max(p.TotalBytes, p.DoneBytes)
	return p
}
