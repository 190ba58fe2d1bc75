package kvstore

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

const (
	// minPurgeWaste deleted or skipped entries are too few to matter.
	minPurgeWaste = 8 << 10

	// maxBacklogBytes bounds the commits held for a purge. Past it, the purge
	// is dropped for a quieter time.
	maxBacklogBytes = 64 << 20
	purgeRestRounds = 60
)

var errBacklog = errors.New("commits are outrunning the copy of the index")

// backlog is the records committed since a purge took its view.
type backlog struct {
	next     uint64 // the number of the first
	payloads [][]byte
	bytes    int
}

func (b *backlog) add(payload []byte) {
	if b == nil {
		return
	}
	if b.bytes += len(payload); b.bytes <= maxBacklogBytes {
		b.payloads = append(b.payloads, payload)
	}
}

// purgeDue weighs a copy of the live entries against the dead ones. Badger
// keeps a deleted key until later writes happen to compact it away, and every
// scan steps over it until then. So the index is copied once the deletes, or
// the steps that scans have wasted, have cost about as much as the copy will.
func (g *generation) purgeDue(live index.Digest) bool {
	deleted, skipped := g.index.Waste()
	quiet := deleted == g.deletedBefore
	g.deletedBefore = deleted
	return deleted > minPurgeWaste && (deleted > 2*live.Count || quiet && deleted > live.Count/8) ||
		skipped > 4*(live.Count+minPurgeWaste)
}

// purge replaces the index by a copy of its live pairs. Commits go on, and
// wait only while the last few are added to the copy.
func (e *embedded) purge(ctx context.Context) error {
	v, err := e.view(func(v *view) error {
		e.backlog = &backlog{next: v.revision + 1}
		return nil
	})
	if err != nil {
		return err
	}
	b := &builder{home: e.home, expect: v.digest}
	if err = b.Reset(); err == nil {
		err = v.each(ctx, b.put)
	}
	v.close()
	if err == nil {
		err = b.catchUp(e.takeBacklog())
	}

	e.writing.Lock()
	defer e.writing.Unlock()
	last := *e.backlog
	if e.backlog = nil; err == nil {
		err = errors.Join(b.catchUp(last), b.flush())
	}
	if err != nil {
		return errors.Join(err, b.discard())
	}
	e.install(b.index)
	return nil
}

func (e *embedded) takeBacklog() backlog {
	e.writing.Lock()
	defer e.writing.Unlock()
	taken := *e.backlog
	*e.backlog = backlog{next: taken.next + uint64(len(taken.payloads))}
	return taken
}

// catchUp applies records after the copy and in order. Badger may drop a
// tombstone that was written before the value which it hides.
func (b *builder) catchUp(records backlog) error {
	if records.bytes > maxBacklogBytes {
		return errBacklog
	}
	for i, payload := range records.payloads {
		if err := b.Apply(records.next+uint64(i), payload); err != nil {
			return err
		}
	}
	return nil
}
