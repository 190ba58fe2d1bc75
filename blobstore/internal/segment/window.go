package segment

import (
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"slices"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// shardSet has a bit for each shard.
type shardSet uint64

func (s shardSet) has(shard int) bool { return s>>shard&1 == 1 }
func (s shardSet) count() int         { return bits.OnesCount64(uint64(s)) }

// window is some rows of a segment, held for repair. Reed-Solomon mends gaps
// and not errors, so only blocks that pass their checksum are used.
type window struct {
	Layout
	store   *Store
	first   int64
	good    []shardSet // by row
	shards  [][]byte
	buffers []*buffer.Buffer // by shard, where the window has borrowed it
	cause   error            // of the failed reads
}

func (s *Store) newWindow(l Layout, first int64, rows int) *window {
	return &window{
		Layout: l, store: s, first: first, good: make([]shardSet, rows),
		shards: make([][]byte, len(l.Drives)), buffers: make([]*buffer.Buffer, len(l.Drives)),
	}
}

func (w *window) release() {
	for _, b := range w.buffers {
		b.Release()
	}
}

func (w *window) blocks(shard int) []byte {
	if w.shards[shard] == nil {
		w.hold(shard, w.store.buffers.Get(len(w.good)*BlockBytes))
	}
	return w.shards[shard]
}

func (w *window) hold(shard int, b *buffer.Buffer) {
	if b != nil {
		w.shards[shard], w.buffers[shard] = b.B, b
	}
}

// detach gives the caller a shard's buffer to release.
func (w *window) detach(shard int) (b *buffer.Buffer) {
	b, w.buffers[shard] = w.buffers[shard], nil
	return b
}

// load reads one shard's blocks, and reports whether all are intact.
func (w *window) load(shard int) bool {
	f, err := w.store.open(w.Layout, shard)
	if err != nil {
		w.cause = errors.Join(w.cause, err)
		return false
	}
	defer w.store.files.release(f)
	return w.loadFrom(shard, f.File)
}

func (w *window) loadFrom(shard int, f *drive.File) bool {
	err := w.read(shard, f)
	blocks, seed, all := w.blocks(shard), w.store.seed(w.Layout, shard), true
	w.cause = errors.Join(w.cause, err)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, vfs.ErrUnreachable) {
		return false
	}
	for i := range w.good {
		block, row := blocks[i*BlockBytes:][:BlockBytes], w.first+int64(i)
		// One bad sector fails a whole read, so after that each block gets its own.
		if (err == nil || f.ReadAt(block, row*BlockBytes) == nil) && intact(block, seed, row) {
			w.good[i] |= 1 << shard
		} else {
			all = false
		}
	}
	return all
}

// read keeps another node's blocks in the buffer that they arrived in.
func (w *window) read(shard int, f *drive.File) error {
	if !f.Drive.Remote() || w.shards[shard] != nil {
		return f.ReadAt(w.blocks(shard), w.first*BlockBytes)
	}
	b, err := f.Borrow(len(w.good)*BlockBytes, w.first*BlockBytes)
	w.hold(shard, b)
	return err
}

// absorb takes over what another window of the same rows has loaded of a shard.
func (w *window) absorb(other *window, shard int) {
	for i, good := range other.good {
		w.good[i] |= good
	}
	w.hold(shard, other.detach(shard))
	w.cause = errors.Join(w.cause, other.cause)
}

func (w *window) decodable() bool { return w.fewestGood() >= w.K }

// fewestGood returns how many good shards the worst row has.
func (w *window) fewestGood() int {
	fewest := len(w.shards)
	for _, good := range w.good {
		fewest = min(fewest, good.count())
	}
	return fewest
}

// yields reports whether every row has the shard, or enough to decode it.
func (w *window) yields(shard int) bool {
	return !slices.ContainsFunc(w.good, func(good shardSet) bool { return !good.has(shard) && good.count() < w.K })
}

// rebuild makes the payloads of the wanted shards right in every row.
func (w *window) rebuild(wanted shardSet) error {
	for from, to := 0, 0; from < len(w.good); from = to {
		for to < len(w.good) && w.good[to] == w.good[from] {
			to++
		}
		if err := w.rebuildRows(from, to, wanted); err != nil {
			return err
		}
	}
	return nil
}

// rebuildRows mends rows that all have the same good shards.
func (w *window) rebuildRows(from, to int, wanted shardSet) error {
	good := w.good[from]
	if wanted&^good == 0 {
		return nil
	}
	if good.count() < w.K {
		err := fmt.Errorf("%w: row %d of segment %x has %d good shards and needs %d",
			drive.ErrCorrupt, w.first+int64(from), w.ID, good.count(), w.K)
		if w.cause != nil { // as text: a short file's io.EOF must not pass for the end of an object
			err = fmt.Errorf("%w: %s", err, w.cause.Error())
		}
		return err
	}
	codec, err := w.store.codec(w.Layout)
	if err != nil {
		return err
	}
	shards, required := make([][]byte, len(w.shards)), make([]bool, len(w.shards))
	for shard := range shards {
		switch {
		case good.has(shard):
			shards[shard] = w.shards[shard][from*BlockBytes : to*BlockBytes]
		case wanted.has(shard): // length zero means missing, and the capacity is filled
			shards[shard], required[shard] = w.blocks(shard)[from*BlockBytes:from*BlockBytes:to*BlockBytes], true
		}
	}
	if wanted>>w.K != 0 { // parity is made from all the data
		return codec.Reconstruct(shards)
	}
	return codec.ReconstructSome(shards, required[:w.K])
}
