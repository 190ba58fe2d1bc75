package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// keepWriting stores objects until the result is called, which returns them.
func keepWriting(t *testing.T, b ledgetest.Bucket) (stop func() map[string][]byte) {
	objects, stopping, stopped := map[string][]byte{}, make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for n := 0; ; n++ {
			key, size := "during/"+strconv.Itoa(n), 5000
			if n%32 == 0 {
				size = 1<<20 + 1
			}
			objects[key] = ledgetest.Content(key, size)
			if err := b.Put(key, objects[key]); err != nil {
				t.Errorf("put %s: %v", key, err)
			}
			select {
			case <-stopping:
				return
			case <-t.Context().Done():
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	t.Cleanup(func() { <-stopped })
	return func() map[string][]byte {
		close(stopping)
		<-stopped
		return objects
	}
}

func TestDrivesAreAddedAndRetiredUnderWrites(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	objects := sample(t, b, "before")
	stop := keepWriting(t, b)

	disks, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	added := filepath.Join(disks, "new disk")
	s.Shell(disks, ledgetest.Binary()+" drive add 'new disk'")
	expectMentions(t, refused(t, s, "drive", "add", added), "already")
	expectMentions(t, s.Run("drive", "retire", s.Drive(1)), "has left the store")
	s.Run("drive", "retire", "--no-wait", s.Drive(2)) // which leaves too few for the old geometry
	ledgetest.Eventually(t, "the second drive to leave", func() bool { return len(ask[[]listedDrive](t, s, "drive", "list")) == 5 })
	maps.Copy(objects, stop())

	drives := ask[[]listedDrive](t, s, "drive", "list")
	if !slices.ContainsFunc(drives, func(d listedDrive) bool { return d.Path == added && d.ShardBytes > 0 }) {
		t.Errorf("the new drive holds nothing: %+v", drives)
	}
	if left, _ := os.ReadDir(filepath.Join(s.Drive(1), "segments")); len(left) > 0 {
		t.Errorf("the retired drive still holds %v", left)
	}
	expectState(t, s, "healthy", 2)
	restartWithout(t, s, s.Drive(1), s.Drive(2), s.Drive(3), s.Drive(4))
	b.ExpectExactly(objects)
}
