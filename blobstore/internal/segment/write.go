package segment

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/klauspost/reedsolomon"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// Writer appends to a new segment: by Append, or by Stream and then Finish.
// After an error it is good only for Close.
type Writer struct {
	Layout
	store *Store
	codec reedsolomon.Encoder
	files []*drive.File // nil where a shard has failed
	claim drive.Claim
	rows  int64
	lost  error // why shards have failed

	streamed int64 // bytes
}

// Create makes a segment's files. Their names become durable with their first bytes.
func (s *Store) Create(l Layout, claim drive.Claim) (*Writer, error) {
	codec, err := s.codec(l)
	if err != nil {
		return nil, err
	}
	w := &Writer{Layout: l, store: s, codec: codec, claim: claim, files: make([]*drive.File, len(l.Drives)), rows: 1}
	errs := drive.Each(len(l.Drives), func(shard int) error { return w.create(shard) })
	if err := errors.Join(errs...); err != nil {
		w.Close()
		return nil, fmt.Errorf("create segment %x: %w", l.ID, err)
	}
	return w, nil
}

func (w *Writer) create(shard int) (err error) {
	d := w.store.drives.Drive(w.Drives[shard])
	if d == nil {
		return errDriveGone
	}
	if w.files[shard], err = d.Create(w.name(), vfs.Appended); err != nil {
		return err
	}
	block := w.store.buffers.Get(BlockBytes)
	w.store.header(block.B, w.Layout, shard)
	if err := w.files[shard].WriteAt(block.B, 0); err != nil {
		return err
	}
	block.Release()
	return nil
}

// Rows returns how many rows have been written, the header among them.
func (w *Writer) Rows() int64 { return w.rows }

// Append writes blobs as one stripe, and syncs every shard.
func (w *Writer) Append(blobs [][]byte) ([]Extent, error) {
	extents, size := make([]Extent, len(blobs)), 0
	for i, blob := range blobs {
		extents[i] = Extent{Row: w.rows, Offset: int64(size), Length: int64(len(blob))}
		size += len(blob)
	}
	height := w.rowsFor(size)
	for i := range extents {
		extents[i].Rows, extents[i].Height = int64(height), int64(height)
	}
	first := w.rows == 1
	err := w.writeStripe(blobs, height, (*drive.File).WriteSynced)
	if err == nil && first {
		err = w.syncNames()
	}
	if err = cmp.Or(err, w.lost); err != nil {
		return nil, err
	}
	return extents, nil
}

// Stream writes the next stripe of one long blob. Every stripe but the last has
// StripeBytes. The sender cannot go back, so Stream carries on without failed
// shards for as long as the blob stays readable.
func (w *Writer) Stream(stripe []byte) error {
	w.streamed += int64(len(stripe))
	return w.writeStripe([][]byte{stripe}, w.rowsFor(len(stripe)), (*drive.File).WriteAt)
}

// Finish syncs a streamed blob. If any drives failed on the way, the blob must
// be copied to another segment before it is acknowledged.
func (w *Writer) Finish() (e Extent, failed []drive.ID, err error) {
	if err = w.onShards(func(_ int, f *drive.File) error { return f.Sync() }); err == nil {
		err = w.syncNames()
	}
	for shard, f := range w.files {
		if f == nil {
			failed = append(failed, w.Drives[shard])
		}
	}
	return Extent{Row: 1, Rows: w.rows - 1, Height: int64(w.stripeRows()), Length: w.streamed}, failed, err
}

func (w *Writer) syncNames() error {
	return w.onShards(func(_ int, f *drive.File) error { return f.Drive.SyncDir(drive.SegmentsDir) })
}

func (w *Writer) writeStripe(chunks [][]byte, height int, write func(*drive.File, []byte, int64) error) error {
	stripe, shards, err := w.encode(chunks, height)
	if err != nil {
		return err
	}
	offset := w.rows * BlockBytes
	err = w.onShards(func(shard int, f *drive.File) error {
		if err := f.Drive.CheckRoom(int64(len(shards[shard])), w.claim); err != nil {
			return err
		}
		return write(f, shards[shard], offset)
	})
	if w.lost == nil { // or a hung write may still be reading it
		stripe.Release()
	}
	w.rows += int64(height)
	return err
}

func (w *Writer) encode(chunks [][]byte, height int) (*buffer.Buffer, [][]byte, error) {
	column := height * BlockBytes
	stripe := w.store.buffers.Get(len(w.files) * column)
	spread(stripe.B[:w.K*column], chunks)
	shards := make([][]byte, len(w.files))
	for i := range shards {
		shards[i] = stripe.B[i*column : (i+1)*column]
	}
	// The code works byte by byte, so what it makes of the checksums' places
	// touches no payload, and signing can overwrite it.
	if err := w.codec.Encode(shards); err != nil {
		return nil, nil, fmt.Errorf("encode segment %x: %w", w.ID, err)
	}
	for i, shard := range shards {
		sign(shard, w.store.seed(w.Layout, i), w.rows)
	}
	return stripe, shards, nil
}

// onShards runs op on the remaining shards at once, and drops those that fail.
func (w *Writer) onShards(op func(shard int, f *drive.File) error) error {
	errs := drive.Each(len(w.files), func(shard int) error {
		if w.files[shard] == nil {
			return nil
		}
		return op(shard, w.files[shard])
	})
	left := 0
	for shard, err := range errs {
		if err != nil {
			w.files[shard].Close()
			w.files[shard], w.lost = nil, errors.Join(w.lost, err)
		}
		if w.files[shard] != nil {
			left++
		}
	}
	if left < w.K || errors.Is(w.lost, drive.ErrNoSpace) {
		return fmt.Errorf("write segment %x: %w", w.ID, w.lost)
	}
	return nil
}

// Close lets the files go. They are never written again.
func (w *Writer) Close() {
	closeShards(w.files)
}

func closeShards(files []*drive.File) {
	for _, f := range files {
		f.Close()
	}
	clear(files)
}
