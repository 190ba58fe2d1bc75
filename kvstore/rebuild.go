package kvstore

import (
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// openIndex reopens the index if it was sealed where the journal now stands,
// and otherwise rebuilds it.
func (e *embedded) openIndex() error {
	x, digest, why := e.home.Reopen(e.state())
	if why == nil {
		e.digest = digest
		e.install(x)
		return nil
	}
	if err := e.home.Clear(); err != nil {
		return fmt.Errorf("clear the index: %w", err)
	}
	e.digest.Bytes = uint64(e.journal.StateBytes())
	return e.rebuild(why)
}

// rebuild replays the journal into a new index and makes that the live one.
// The caller holds commits off.
func (e *embedded) rebuild(why error) error {
	start, last := time.Now(), e.journal.Position().Last
	if last > 0 {
		e.log.Info("rebuilding the index", "cause", why)
	}
	b := &builder{home: e.home, expect: e.digest}
	err := e.journal.Replay(b)
	if err == nil {
		err = b.flush()
	}
	var digest index.Digest
	if err == nil {
		b.index.Publish(last)
		digest, err = b.index.Digest()
	}
	if err != nil {
		return fmt.Errorf("rebuild the index: %w", errors.Join(err, b.discard()))
	}
	if digest != b.promised {
		// Every record passed its checksum, so the pairs are the truth. The
		// digest was worked out from an index that had already been damaged.
		e.log.Error("the journal's digest differs from its contents", "recorded", b.promised, "found", digest)
	}
	if last > 0 {
		e.log.Info("rebuilt the index", "entries", digest.Count, "took", time.Since(start).Round(time.Millisecond))
	}
	e.digest = digest
	e.install(b.index)
	return nil
}

// install makes x, which holds all that the journal does, the live index.
func (e *embedded) install(x *index.Index) {
	x.Publish(e.journal.Position().Last)
	if old := e.live.Swap(newGeneration(x)); old != nil {
		old.release()
		e.retired = append(e.retired, old)
	}
}

// builder is the journal.State that fills a new index.
type builder struct {
	home     index.Home
	expect   index.Digest // roughly, for choosing where the index fits
	index    *index.Index
	writer   *index.Writer
	promised index.Digest // what the last record says that the whole must be
}

func (b *builder) Reset() (err error) {
	if err := b.discard(); err != nil {
		return err
	}
	if b.index, err = b.home.Create(b.expect); err != nil {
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

func (b *builder) put(p index.Pair) error {
	b.writer.Put(p)
	return nil
}

func (b *builder) flush() error {
	w := b.writer
	if b.writer = nil; w == nil {
		return nil
	}
	return w.Flush()
}

func (b *builder) discard() error {
	_ = b.flush() // only to end its goroutines
	x := b.index
	if b.index = nil; x == nil {
		return nil
	}
	return x.Discard()
}
