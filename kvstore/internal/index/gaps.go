package index

import (
	"bytes"
	"slices"
	"sync"
)

const (
	maxGaps          = 4096
	maxGapValueBytes = 2 << 10
)

// gaps remembers where leaps have landed. A seek searches every level of
// Badger's tree, so it slows as the index grows, while what lies between two
// folders seldom changes.
//
// A gap is forgotten before any write to it can be read. So one that is here
// holds for every revision from the one at which it was seen.
type gaps struct {
	mu      sync.RWMutex
	known   []gap  // in order, and disjoint
	written uint64 // the newest revision that forget has been told of
}

// gap says that the first live pair at or after from is next.
type gap struct {
	from  []byte
	next  Pair
	since uint64
}

// locate returns the position of the first gap that ends at or after key, and
// whether key is in it.
func (g *gaps) locate(key []byte) (int, bool) {
	i, _ := slices.BinarySearchFunc(g.known, key, func(e gap, key []byte) int { return bytes.Compare(e.next.Key, key) })
	return i, i < len(g.known) && bytes.Compare(g.known[i].from, key) <= 0
}

func (g *gaps) find(key []byte, revision uint64) (Pair, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if i, ok := g.locate(key); ok && g.known[i].since <= revision {
		return g.known[i].next, true
	}
	return Pair{}, false
}

func (g *gaps) learn(from []byte, next Pair, revision uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.written > revision || len(next.Value) > maxGapValueBytes {
		return
	}
	if len(g.known) == maxGaps {
		g.known = nil
	}
	next.Key, next.Value = bytes.Clone(next.Key), bytes.Clone(next.Value)
	i, _ := g.locate(from)
	replaced := i
	if i < len(g.known) && bytes.Equal(g.known[i].next.Key, next.Key) {
		replaced++
	}
	g.known = slices.Replace(g.known, i, replaced, gap{bytes.Clone(from), next, revision})
}

func (g *gaps) forget(key []byte, revision uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.written = max(g.written, revision)
	if i, ok := g.locate(key); ok {
		g.known = slices.Delete(g.known, i, i+1)
	}
}
