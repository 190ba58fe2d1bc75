package vfs_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

func TestAppendsOfAnySizeOrAlignmentAreReadBackAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shard")
	f, err := vfs.OS{}.Create(path, vfs.Appended)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var buffers buffer.Pool
	var want []byte
	source := rand.NewChaCha8([32]byte{})
	for _, size := range []int{4 << 10, 256 << 10, 4 << 10, 64 << 10, 100_001, 128 << 10, 5} {
		piece := buffers.Get(size).B
		source.Read(piece)
		_, err := f.WriteAt(piece, int64(len(want)))
		got, unread := os.ReadFile(path)
		if want = append(want, piece...); errors.Join(err, unread, f.Sync()) != nil || !bytes.Equal(got, want) {
			t.Fatalf("after %d more bytes, read %d of %d: %v", size, len(got), len(want), errors.Join(err, unread))
		}
	}
}
