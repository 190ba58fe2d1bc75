//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestOpenFilesStayBoundedOverThousandsOfSegments(t *testing.T) {
	const (
		segments     = 2000
		objectBytes  = 1<<20 + 4096 // just enough to get a segment of its own
		maxOpenFiles = 512
	)
	// One drive writes the fewest bytes for each segment, and its files are cached as any others.
	drive := t.TempDir()
	s := ledgetest.New(t, "http", func(s *ledgetest.Server) { s.AddFlags("--drive", drive) })
	b := s.NewBucket("files")
	random := ledgetest.Content("files", objectBytes+segments)
	expectBounded := func(stage string, do func(key string, content []byte) error) {
		var group errgroup.Group
		group.SetLimit(8)
		most := 0
		for i := range segments {
			group.Go(func() error { return do(fmt.Sprint(i), random[i:][:objectBytes]) })
			if i%20 == 0 {
				most = max(most, s.OpenFiles())
			}
		}
		must(t, group.Wait())
		t.Logf("%s: at most %d open files", stage, most)
		if most > maxOpenFiles {
			t.Errorf("%s: want at most %d", stage, maxOpenFiles)
		}
	}

	expectBounded("writing", b.Put)
	if files, err := os.ReadDir(filepath.Join(drive, "segments")); err != nil || len(files) < segments {
		t.Fatalf("found %d segments, want %d (%v)", len(files), segments, err)
	}
	expectBounded("reading", func(key string, want []byte) error {
		got, err := b.Get(key)
		if err == nil && !bytes.Equal(got, want) {
			err = fmt.Errorf("%s: read other bytes than were stored", key)
		}
		return err
	})
}
