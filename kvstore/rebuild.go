package kvstore

import (
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// openIndex reopens the index if it was sealed where the journal now stands,
// and otherwise rebuilds it.
func (s *Store) openIndex() error {
	x, digest, why := s.home.Reopen(s.state())
	if why == nil {
		s.digest = digest
		s.live.Store(newGeneration(x))
		return nil
	}
	if err := s.home.Clear(); err != nil {
		return fmt.Errorf("clear the index: %w", err)
	}
	return s.rebuild(why)
}

// rebuild replays the journal into a new index and makes that the live one.
// Commits wait meanwhile.
func (s *Store) rebuild(why error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	start, last := time.Now(), s.journal.Position().Last
	if last > 0 {
		s.log.Info("rebuilding the index", "cause", why)
	}
	b := &builder{home: s.home}
	err := s.journal.Replay(b)
	var digest index.Digest
	if err == nil {
		digest, err = b.finish(last)
	}
	if err != nil {
		return fmt.Errorf("rebuild the index: %w", errors.Join(err, b.discard()))
	}
	if digest != b.promised {
		// Every record passed its checksum, so the pairs are the truth. The
		// digest was worked out from an index that had already been damaged.
		s.log.Error("the journal's digest differs from its contents", "recorded", b.promised, "found", digest)
	}
	if last > 0 {
		s.log.Info("rebuilt the index", "entries", digest.Count, "took", time.Since(start).Round(time.Millisecond))
	}
	s.digest = digest
	s.live.Store(newGeneration(b.index))
	return nil
}

// builder is the journal.State that fills a new index.
type builder struct {
	home     index.Home
	index    *index.Index
	writer   *index.Writer
	promised index.Digest // what the last record says that the whole must be
}

func (b *builder) Reset() (err error) {
	if err := b.discard(); err != nil {
		return err
	}
	if b.index, err = b.home.Create(); err != nil {
		return err
	}
	b.writer, b.promised = b.index.NewWriter(), index.Digest{}
	return nil
}

func (b *builder) Load(payload []byte) (err error) {
	b.promised, err = decodePairs(payload, b.writer.Put)
	return err
}

func (b *builder) Apply(number uint64, payload []byte) error {
	r, err := decodeRecord(payload)
	r.write(b.writer, number)
	b.promised = r.digest
	return err
}

// finish publishes the index, and returns the digest of what it really holds.
func (b *builder) finish(revision uint64) (index.Digest, error) {
	err := b.writer.Flush()
	b.writer = nil
	if err != nil {
		return index.Digest{}, err
	}
	b.index.Publish(revision)
	return b.index.Digest()
}

func (b *builder) discard() error {
	x, w := b.index, b.writer
	b.index, b.writer = nil, nil
	if w != nil {
		_ = w.Flush() // only to end its goroutines
	}
	if x == nil {
		return nil
	}
	return x.Discard()
}
