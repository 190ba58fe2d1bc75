package simulation

import (
	"bytes"
	"io"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storeHolding returns a store with one object, and a reader that has yet to read it.
func storeHolding(t *testing.T, cfg drive.Config, body []byte) (*stack, *blobstore.Reader) {
	s, err := openStack(t.Context(), cfg, nil)
	must(t, err)
	t.Cleanup(func() { must(t, s.close()) })
	b, err := s.blobs.CreateBucket(t.Context(), "bucket", "owner")
	must(t, err)
	_, err = s.blobs.Put(t.Context(), b, "key", blobstore.Content{Body: bytes.NewReader(body), Size: -1}, blobstore.PutOptions{})
	must(t, err)
	r, err := s.blobs.Open(t.Context(), b, "key", nil)
	must(t, err)
	t.Cleanup(func() { r.Close() })
	return s, r
}

func TestADownloadOutlastsTheRetirementOfItsDrive(t *testing.T) {
	for name, spare := range map[string]bool{"the shard moves to a spare drive": true, "the object moves to a new segment": false} {
		t.Run(name, func(t *testing.T) {
			body := bytes.Repeat([]byte("0123456789"), 2000)
			s, r := storeHolding(t, drive.Config{FS: simfs.New(), Paths: []string{"/a", "/b"}}, body)
			if spare {
				must(t, s.drives.Add("/c"))
			}
			must(t, s.drives.Retire("/a"))
			must(t, s.maintain(t.Context()))
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, body) {
				t.Fatalf("read %d of %d bytes: %v", len(got), len(body), err)
			}
			r.Close()
			must(t, s.maintain(t.Context()))
			if first := s.drives.Drives()[0]; first.Path != "/b" {
				t.Errorf("%s is still a member", first.Path)
			}
		})
	}
}

func TestLostDrivesAreReplacedOneByOneWhileTooFewWork(t *testing.T) {
	disks := simfs.New()
	s, _ := storeHolding(t, drive.Config{FS: disks, Paths: []string{"/a", "/b", "/c"}, Parity: 2}, []byte("kept"))
	disks.Destroy("/a")
	disks.Destroy("/b")
	must(t, s.drives.Replace("/a"))
	must(t, s.drives.Replace("/b"))
	_, err := s.blobs.Scrub(t.Context(), blobstore.ScrubOptions{Heal: true})
	must(t, err)
	if health, err := s.blobs.Health(t.Context()); err != nil || health.CanLose != 2 {
		t.Errorf("health is %+v, %v", health, err)
	}
}
