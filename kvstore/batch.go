package kvstore

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// batch folds transactions into one revision. Each sees those before it.
type batch struct {
	ground   ground
	revision uint64
	slots    map[string]*slot
	written  []*slot // in order of first write, so that a record is reproducible
}

// ground is the store as it was before a batch.
type ground interface {
	// Pair may leave out a value that is too long for a counter or a course.
	Pair(key []byte) (index.Pair, error)
	AnyUnder(prefix string, match func(key []byte) bool) (bool, error)
}

// slot is a key that the batch has looked at. A zero Revision means absent.
type slot struct {
	before, after index.Pair
	written       bool
}

func newBatch(g ground, revision uint64, txns int) *batch {
	const usualKeys = 4 // that one transaction brings
	return &batch{ground: g, revision: revision, slots: make(map[string]*slot, usualKeys*txns)}
}

// fold applies txn whole or not at all.
func (b *batch) fold(txn *Txn) error {
	for _, c := range txn.conditions {
		if err := b.check(c); err != nil {
			return err
		}
	}
	for _, m := range txn.mutations {
		s, err := b.slot(m.key)
		if err != nil {
			return err
		}
		if m.action == add && s.after.Revision != 0 && len(s.after.Value) != counterBytes {
			return fmt.Errorf("add to %q: it is not a counter", m.key)
		}
	}
	tracked := make([]tracking, 0, 1)
	for _, t := range txn.tracks {
		begun, err := b.beginTrack(t)
		if err != nil {
			return err
		}
		tracked = append(tracked, begun)
	}
	for _, m := range txn.mutations {
		b.mutate(b.slots[m.key], m)
	}
	for _, t := range tracked {
		b.endTrack(t)
	}
	return nil
}

func (b *batch) slot(key string) (*slot, error) {
	if s, ok := b.slots[key]; ok {
		return s, nil
	}
	raw := []byte(key)
	p, err := b.ground.Pair(raw)
	if err != nil {
		return nil, err
	}
	p.Key = raw
	s := &slot{before: p, after: p}
	b.slots[key] = s
	return s, nil
}

func (b *batch) check(c condition) error {
	if c.test == prefixIsEmpty {
		return b.checkEmpty(c.key)
	}
	s, err := b.slot(c.key)
	if err != nil {
		return err
	}
	switch revision := Revision(s.after.Revision); {
	case c.test == exists && revision == 0,
		c.test == hasRevision && revision != c.revision,
		c.test == atMost && Counter(s.after.Value) > c.limit:
		return ErrConflict
	}
	return nil
}

func (b *batch) checkEmpty(prefix string) error {
	for key, s := range b.slots {
		if s.after.Revision != 0 && strings.HasPrefix(key, prefix) {
			return ErrConflict
		}
	}
	found, err := b.ground.AnyUnder(prefix, func(key []byte) bool {
		_, deleted := b.slots[string(key)]
		return !deleted
	})
	if found {
		return ErrConflict
	}
	return err
}

func (b *batch) mutate(s *slot, m mutation) {
	switch m.action {
	case put:
		s.after.Value, s.after.Revision = m.value, b.revision
	case add:
		sum := Counter(s.after.Value) + m.delta
		s.after.Value, s.after.Revision = binary.BigEndian.AppendUint64(nil, uint64(sum)), b.revision
	case remove:
		s.after.Value, s.after.Revision = nil, 0
	}
	if !s.written {
		s.written, b.written = true, append(b.written, s)
	}
}

// record returns the batch's net effect on pairs that had a digest.
func (b *batch) record(digest index.Digest) record {
	r := record{digest: digest, changes: make([]change, 0, len(b.written))}
	for _, s := range b.written {
		existed, exists := s.before.Revision != 0, s.after.Revision != 0
		if existed {
			r.digest.Remove(s.before)
		}
		if exists {
			r.digest.Add(s.after)
		}
		if existed || exists {
			r.changes = append(r.changes, change{key: s.after.Key, value: s.after.Value, deleted: !exists})
		}
	}
	return r
}
