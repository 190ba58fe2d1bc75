package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// eachPair damages every drive in one subtest or another, so that data shards,
// parity shards and journal mirrors are all hit wherever they were placed.
func eachPair(t *testing.T, test func(t *testing.T, s *ledgetest.Server, first, second string)) {
	for n := 1; n < 6; n += 2 {
		t.Run(fmt.Sprintf("drives %d and %d", n, n+1), func(t *testing.T) {
			s := ledgetest.New(t, "http")
			test(t, s, s.Drive(n), s.Drive(n+1))
		})
	}
}

// remove deletes folders, even ones to which a server is adding files.
func remove(t *testing.T, dirs ...string) {
	t.Helper()
	for _, dir := range dirs {
		ledgetest.Eventually(t, "the removal of "+dir, func() bool { return os.RemoveAll(dir) == nil })
	}
}

func TestTwoDrivesDeletedUnderARunningServer(t *testing.T) {
	eachPair(t, func(t *testing.T, s *ledgetest.Server, first, second string) {
		b := s.NewBucket("files")
		objects := fill(t, b, "before")

		remove(t, first, second)
		b.ExpectExactly(objects)
		maps.Copy(objects, fill(t, b, "after"))
		b.ExpectExactly(objects)

		// Until now the deleted files may have been read through open descriptors.
		s.Stop()
		s.Start()
		b.ExpectExactly(objects)
	})
}

func TestTwoDrivesAndTheIndexLostInACrash(t *testing.T) {
	eachPair(t, func(t *testing.T, s *ledgetest.Server, first, second string) {
		b := s.NewBucket("files")
		objects := fill(t, b, "before")
		s.Run("bucket", "public", "files")
		must(t, s.Deploy("greeter.ts", greeter))

		s.Kill()
		remove(t, first, second, filepath.Join(s.Data(), "index"))
		s.Start()

		maps.Copy(objects, fill(t, b, "after"))
		b.ExpectExactly(objects)
		s.Expect(s.At("localhost", "/files/before/4096"), http.StatusOK, string(objects["before/4096"]))
		s.Expect(s.At("greeter.fn.localhost", "/"), http.StatusOK, "world")
	})
}

// shardHeadBytes of a shard file are spared, to leave its blocks' checksums as
// the only sign of damage.
const shardHeadBytes = 4096

// rot flips a bit in every sector of a drive's shard files, from an offset on.
func rot(t *testing.T, drive string, from int) {
	t.Helper()
	dir, flips := filepath.Join(drive, "segments"), 0
	for name, content := range readTree(t, dir) {
		for i := from; i < len(content); i += 509 {
			content[i] ^= 0x10
			flips++
		}
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	if flips == 0 {
		t.Fatalf("found no shards in %s", dir)
	}
}

func TestBitRotOnTwoDrivesIsReadAround(t *testing.T) {
	eachPair(t, func(t *testing.T, s *ledgetest.Server, first, second string) {
		b := s.NewBucket("files")
		objects := fill(t, b, "before")
		s.Stop()
		rot(t, first, shardHeadBytes)
		rot(t, second, 0)
		s.Start()
		b.ExpectExactly(objects)
	})
}

func TestBitRotBeyondParityIsAnErrorAndNeverWrongBytes(t *testing.T) {
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	objects := fill(t, b, "before")
	s.Run("bucket", "public", "files")
	s.Stop()
	for n := 1; n <= 3; n++ {
		rot(t, s.Drive(n), shardHeadBytes)
	}
	s.Start()

	failed := 0
	for key, want := range objects {
		got, err := b.Get(key)
		if err != nil {
			failed++
			want = want[:min(len(got), len(want))]
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s: was sent %d bytes, some of them wrong (error: %v)", key, len(got), err)
		}
	}
	if failed == 0 {
		t.Error("every object was read, so the damage missed them")
	}
	s.Expect(s.At("localhost", "/files/before/parts"), http.StatusInternalServerError, "InternalError", "Range", "bytes=1000000-")
	if listed := b.Sizes(); len(listed) != len(objects) {
		t.Errorf("damaged objects have vanished: %d of %d are listed", len(listed), len(objects))
	}
}
