package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
)

// name says what a fact is about.
type name struct {
	kind, bucket, key string
	number            int // of a part or a version
}

// fact is all that a client can learn of one thing.
type fact struct {
	size       int64
	crc        uint32 // of its bytes
	etag, note string
	cipher     blobstore.Cipher // for a bucket, its default

	versioning blobstore.Versioning // of a bucket
	lock       bool

	null, marker   bool // of a version
	held, retained bool

	expires int64 // of a KV pair
}

// state is everything that a store holds.
type state map[name]fact

// names returns those of one kind, in order.
func (s state) names(kind string) []name {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(s)), func(n name) bool { return n.kind != kind })
	slices.SortFunc(names, func(a, b name) int {
		return strings.Compare(a.bucket+"/"+a.key, b.bucket+"/"+b.key)<<16 + a.number - b.number
	})
	return names
}

func (s state) diff(found state) string {
	var lines []string
	for n, want := range s {
		if got, ok := found[n]; !ok {
			lines = append(lines, fmt.Sprintf("%v is lost: want %+v", n, want))
		} else if got != want {
			lines = append(lines, fmt.Sprintf("%v is %+v, want %+v", n, got, want))
		}
	}
	for n, got := range found {
		if _, ok := s[n]; !ok {
			lines = append(lines, fmt.Sprintf("%v should not exist: it is %+v", n, got))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// model is what the store must hold. A write that was not acknowledged may show
// or not, whole either way, until the journal has moved past it.
type model struct {
	now    state
	doubts []state
}

func (m *model) acknowledged(change func(state)) {
	change(m.now)
	m.doubts = nil
}

func (m *model) unacknowledged(change func(state)) {
	next := maps.Clone(m.now)
	change(next)
	m.doubts = append(m.doubts, next)
}

// accept goes on from found, if the store may be in that state.
func (m *model) accept(found state) error {
	if maps.Equal(m.now, found) {
		return nil
	}
	i := slices.IndexFunc(m.doubts, func(s state) bool { return maps.Equal(s, found) })
	if i < 0 {
		return fmt.Errorf("the store differs from the model:\n%s", m.now.diff(found))
	}
	m.now, m.doubts[i] = m.doubts[i], m.now
	return nil
}
