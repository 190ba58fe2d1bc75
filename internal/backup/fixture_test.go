package backup

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/backup/feed"
	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/storetest"
)

const (
	mib        = 1 << 20
	bucketName = "bucket"
)

// objects is the content of a bucket.
type objects map[string][]byte

// store is a real one, with one bucket.
type store struct {
	*storetest.Stack
	t      *testing.T
	bucket *blobstore.Bucket
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func newVault(t *testing.T) *vault.Vault {
	t.Helper()
	v, err := vault.OpenOrCreate(t.Context(), place.Folder(t.TempDir()), "passphrase")
	must(t, err)
	return v
}

func newStore(t *testing.T, content objects) (s store) {
	t.Helper()
	s = store{Stack: storetest.New(t), t: t}
	var err error
	s.bucket, err = s.Blobs.CreateBucket(t.Context(), bucketName, "root")
	must(t, err)
	s.put(content)
	return s
}

func (s store) put(content objects) {
	var writers sync.WaitGroup
	turns := make(chan struct{}, 256)
	for key, data := range content {
		turns <- struct{}{}
		writers.Go(func() {
			defer func() { <-turns }()
			body := blobstore.Content{Body: bytes.NewReader(data), Size: int64(len(data))}
			if _, err := s.Blobs.Put(s.t.Context(), s.bucket, key, body, blobstore.PutOptions{}); err != nil {
				s.t.Error(err)
			}
		})
	}
	writers.Wait()
}

func (s store) remove(keys ...string) {
	s.t.Helper()
	for _, key := range keys {
		must(s.t, s.Blobs.Delete(s.t.Context(), s.bucket, key, nil))
	}
}

// want checks that the bucket holds exactly this.
func (s store) want(content objects) {
	s.t.Helper()
	for key, want := range content {
		r, err := s.Blobs.Open(s.t.Context(), s.bucket, key, nil)
		must(s.t, err)
		got, err := io.ReadAll(r)
		if r.Close(); err != nil || !bytes.Equal(got, want) {
			s.t.Fatalf("%s: read %d bytes that are not the %d stored (error: %v)", key, len(got), len(want), err)
		}
	}
	if stored, err := s.Blobs.Stored(s.t.Context(), s.bucket); err != nil || stored.Objects != int64(len(content)) {
		s.t.Errorf("the bucket has %+v, %v; want %d objects", stored, err, len(content))
	}
}

// settle runs upkeep until it has nothing more to do, and returns the files of segments.
func (s store) settle() (shards []string) {
	s.t.Helper()
	for range 4 {
		must(s.t, s.Blobs.Maintain(s.t.Context()))
	}
	shards, err := filepath.Glob(filepath.Join(s.Dir, "drives", "*", drive.SegmentsDir, "*"))
	must(s.t, err)
	return shards
}

// tryBackup returns once the server's end of the feed has finished too.
func (s store) tryBackup(v *vault.Vault, options TakeOptions) (Summary, error) {
	source := feed.Source{Drives: s.Drives, Secrets: s.Secrets, Meta: s.Meta, Blobs: s.Blobs, Log: slog.New(slog.DiscardHandler)}
	client, server := net.Pipe()
	var serving sync.WaitGroup
	defer serving.Wait()
	defer client.Close()
	serving.Go(func() {
		defer server.Close()
		source.Serve(s.t.Context(), server)
	})
	return Take(s.t.Context(), v, client, options)
}

func (s store) backup(v *vault.Vault) Summary {
	s.t.Helper()
	summary, err := s.tryBackup(v, TakeOptions{})
	must(s.t, err)
	return summary
}

func restoreInto(ctx context.Context, v *vault.Vault, id, dir string) error {
	_, err := Restore(ctx, v, RestoreOptions{ID: id, DataDir: dir, Parity: 1, Log: slog.New(slog.DiscardHandler)})
	return err
}

// restored returns a store of another geometry, made from a backup.
func restored(t *testing.T, v *vault.Vault, id string) store {
	t.Helper()
	dir := t.TempDir()
	must(t, restoreInto(t.Context(), v, id, dir))
	return openStore(t, dir)
}

func openStore(t *testing.T, dir string) (s store) {
	t.Helper()
	s = store{Stack: storetest.At(t, dir), t: t}
	var err error
	s.bucket, err = s.Blobs.Bucket(t.Context(), bucketName)
	must(t, err)
	return s
}

// largestChunk returns its name in the vault, and its path.
func largestChunk(t *testing.T, v *vault.Vault) (name, path string) {
	t.Helper()
	var largest int64
	must(t, v.Place.List(t.Context(), vault.ChunkFolder, func(file string, size int64) {
		if size > largest {
			name, largest = file, size
		}
	}))
	return name, filepath.Join(v.Place.String(), name)
}

func flipByte(t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	data[len(data)/2] ^= 1
	must(t, os.WriteFile(path, data, 0o600))
}
