package segment

import (
	"bytes"
	"encoding/hex"
	"log/slog"
	"testing"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// newSegment creates an empty 4+2 segment.
func newSegment(t testing.TB) (*Store, *Writer, *simfs.FS) {
	t.Helper()
	sim := simfs.New()
	drives, err := drive.Open(drive.Config{FS: sim, DataDir: "/data", Parity: 2, Log: slog.New(slog.DiscardHandler), Manual: true})
	if err != nil {
		t.Fatal(err)
	}
	l := Layout{ID: 1, K: 4}
	for _, d := range drives.Drives() {
		l.Drives = append(l.Drives, d.ID)
	}
	s := NewStore(drives, &buffer.Pool{}, func(uint64) {})
	w, err := s.Create(l, drive.ForData)
	if err != nil {
		t.Fatal(err)
	}
	return s, w, sim
}

// With one unit byte in each data shard, the parity spells out the coding matrix.
func TestTheCodingMatrixNeverChanges(t *testing.T) {
	_, w, _ := newSegment(t)
	row := make([]byte, 4*PayloadBytes)
	for shard := range 4 {
		row[shard*PayloadBytes+shard] = 1
	}
	_, shards, err := w.encode([][]byte{row}, 1)
	if err != nil {
		t.Fatal(err)
	}
	if got := hex.EncodeToString(shards[4][:4]) + " " + hex.EncodeToString(shards[5][:4]); got != "1b1c1214 1c1b1412" {
		t.Errorf("the parity rows are %s", got)
	}
}

func TestBlobsShareAStripeAndEachIsOneRead(t *testing.T) {
	s, w, sim := newSegment(t)
	var blobs [][]byte
	for i := range 32 {
		// Spare capacity belongs to someone else, and must stay as it is.
		blobs = append(blobs, bytes.Repeat([]byte{byte(i + 1)}, 5000)[:4096])
	}
	extents, err := w.Append(blobs)
	if err != nil {
		t.Fatal(err)
	}
	reads := 0
	sim.SetHook(func(op simfs.Op, _ string) error {
		if op == simfs.Read {
			reads++
		}
		return nil
	})
	for i, e := range extents {
		var got []byte
		for int64(len(got)) < e.Length {
			chunk, err := s.Read(w.Layout, e, int64(len(got)), e.Length-int64(len(got)))
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, chunk.Data...)
			chunk.Release()
		}
		if !bytes.Equal(got, blobs[i]) || blobs[i][:5000][4999] != byte(i+1) {
			t.Errorf("blob %d differs", i)
		}
	}
	if crossings := w.K - 1; reads > len(blobs)+crossings || w.Rows() != 1+9 {
		t.Errorf("%d reads, and %d rows", reads, w.Rows())
	}
}
