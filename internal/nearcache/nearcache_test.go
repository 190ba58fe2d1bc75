package nearcache_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/storetest"
)

const page = nearcache.PageBytes

type fixture struct {
	*storetest.Stack
	t      *testing.T
	bucket *blobstore.Bucket
	near   context.Context
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Stack: storetest.New(t), t: t}
	cache := nearcache.New(f.Meta, 0)
	t.Cleanup(cache.Close)
	f.near = cache.Allow(t.Context(), nearcache.MaxAge)
	var err error
	f.bucket, err = f.Blobs.CreateBucket(t.Context(), "site", "root")
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) put(key string, size int) []byte {
	f.t.Helper()
	content := make([]byte, size)
	rand.NewChaCha8([32]byte{byte(size), key[0]}).Read(content)
	_, err := f.Blobs.Put(f.t.Context(), f.bucket, key, blobstore.Content{Body: bytes.NewReader(content), Size: int64(size)}, blobstore.PutOptions{})
	f.must(err)
	return content
}

func (f *fixture) read(ctx context.Context, key string, from, to int) ([]byte, error) {
	r, err := f.Blobs.Open(ctx, f.bucket, key, func(*blobstore.Object) (blobstore.Range, error) {
		return blobstore.Range{Offset: int64(from), Length: int64(to - from)}, nil
	})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func (f *fixture) expect(ctx context.Context, key string, content []byte, from, to int) {
	f.t.Helper()
	if got, err := f.read(ctx, key, from, to); err != nil || !bytes.Equal(got, content[from:to]) {
		f.t.Fatalf("%s from %d to %d: got %d bytes that are not those stored (%v)", key, from, to, len(got), err)
	}
}

// blankShards leaves the cache as the only source of any byte.
func (f *fixture) blankShards() {
	f.must(filepath.WalkDir(f.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Base(filepath.Dir(path)) != drive.SegmentsDir {
			return err
		}
		return os.Truncate(path, 0)
	}))
}

func TestOnlyWhatWasReadUnderAllowOutlivesTheDrives(t *testing.T) {
	f := newFixture(t)
	film, clip, logo, private := f.put("film", 2*page+777), f.put("clip", 2*page), f.put("logo", 5000), f.put("private", 5000)
	f.expect(f.near, "film", film, 0, len(film))
	f.expect(f.near, "clip", clip, page+1, page+2)
	f.expect(f.near, "logo", logo, 0, len(logo))
	f.expect(nearcache.Strict(f.near), "private", private, 0, len(private))
	f.blankShards()

	for _, r := range [][2]int{{0, len(film)}, {page - 1, page + 1}, {page, 2 * page}, {2*page + 776, len(film)}} {
		f.expect(f.near, "film", film, r[0], r[1])
	}
	f.expect(f.near, "clip", clip, page, 2*page)
	f.expect(f.near, "logo", logo, 10, 4000)
	for key, ctx := range map[string]context.Context{"clip": f.near, "private": f.near, "logo": nearcache.Strict(f.near)} {
		if _, err := f.read(ctx, key, 0, 1); err == nil {
			t.Errorf("the first byte of %s came from the cache", key)
		}
	}
}

func TestAnOverwriteAndADeleteShowThroughCachedPages(t *testing.T) {
	f := newFixture(t)
	for _, size := range []int{100, 101, page + 1} {
		f.expect(f.near, "index", f.put("index", size), 0, size)
	}
	_, err := f.Blobs.DeleteVersion(t.Context(), f.bucket, "index", blobstore.DeleteOptions{})
	f.must(err)
	if _, err := f.read(f.near, "index", 0, 1); !errors.Is(err, blobstore.ErrNoObject) {
		t.Errorf("read of a deleted object: %v", err)
	}
}
