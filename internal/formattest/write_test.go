package formattest

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	masterKey = "an example master key"
	accessKey = "EXAMPLEKEY"
	secretKey = "an example secret"
	uploadKey = "open\x00upload"
)

func clock() time.Time { return time.Date(2026, time.March, 4, 5, 6, 7, 0, time.UTC) }

// body compresses well, yet no two of its blocks are alike.
func body(name string, size int) []byte {
	data := bytes.Repeat([]byte{'.'}, size)
	for at := 0; at < size; at += 3001 {
		copy(data[at:], fmt.Sprint(at, name))
	}
	return data
}

func parts() [][]byte { return [][]byte{body("a", blobstore.MinPartBytes), body("b", 777)} }

// objects is what the bucket "site" ends up with.
func objects() map[string][]byte {
	return map[string][]byte{
		"empty":      nil,
		"index.html": body("index", 300),
		"wide/ü":     body("wide", 70_000),
		"streamed":   body("s", 1<<20+50_000),
		"copy":       body("s", 1<<20+50_000),
		"multipart":  bytes.Join(parts(), nil),
		"tail":       body("tail", 5000),
	}
}

func attributes() blobstore.Attributes {
	return blobstore.Attributes{
		Header: web.Header{{Name: "content-type", Value: "text/html"}},
		Tags:   []blobstore.Tag{{Key: "colour", Value: "green"}},
	}
}

func counts() usage.Counts {
	return usage.Counts{ClassA: 1, ClassB: 2, Free: 3, IngressBytes: 4, EgressBytes: 5}
}

// stack is ledge's storage, with no upkeep, ballast or index files.
type stack struct {
	t       *testing.T
	ahead   atomic.Int64 // how far the scripts' clock has been moved on
	secrets *secret.Box
	meta    *kvstore.Store
	blobs   *blobstore.Store
	kv      *namespace.Store
	keys    *access.Keys
	scripts *functions.Service
}

func openStack(t *testing.T, dir string) *stack {
	s, log := &stack{t: t}, slog.New(slog.DiscardHandler)
	drives, err := drive.Open(drive.Config{FS: vfs.OS{}, DataDir: dir, Parity: drive.DefaultParity, Log: log, Manual: true})
	check(t, err)
	box, err := secret.Open(drives, masterKey)
	check(t, err)
	s.secrets = box
	s.meta, err = kvstore.Open(kvstore.Config{Drives: drives, Log: log, Manual: true})
	check(t, err)
	s.blobs, err = blobstore.Open(t.Context(), blobstore.Config{Drives: drives, Meta: s.meta, Secrets: box, Log: log, Now: clock, Manual: true})
	check(t, err)
	s.kv = namespace.Open(t.Context(), namespace.Config{Meta: s.meta, Blobs: s.blobs.Values(), Log: log, Now: clock, Manual: true})
	now := func() time.Time { return clock().Add(time.Duration(s.ahead.Load())) }
	s.scripts, err = functions.Open(t.Context(), functions.Config{Meta: s.meta, Secrets: box, Blobs: s.blobs.Values(), Log: log, Now: now, Manual: true})
	check(t, err)
	s.keys = access.NewKeys(s.meta, box)
	t.Cleanup(func() {
		s.keys.Close()
		s.kv.Close()
		check(t, errors.Join(s.scripts.Close(), s.blobs.Close(), s.meta.Close(), drives.Close()))
	})
	return s
}

func (s *stack) meter() *usage.Meter {
	return usage.New(usage.Config{Meta: s.meta, Blobs: s.blobs, Now: clock})
}

// writeStore returns the archive of a store that is still running, so that its
// last log and its last shared segment are open.
func writeStore(t *testing.T) []byte {
	dir, ctx := t.TempDir(), t.Context()
	s := openStack(t, dir)
	b, err := s.blobs.CreateBucket(ctx, "site", access.RootUser)
	check(t, err)
	s.put(b, "deleted", body("deleted", 10))
	s.put(b, "index.html", body("overwritten", 10))
	s.put(b, "empty", nil)
	s.put(b, "streamed", objects()["streamed"])
	s.addServices(b)
	check(t, s.meta.Snapshot(ctx))

	s.put(b, "index.html", objects()["index.html"])
	s.put(b, "wide/ü", objects()["wide/ü"])
	check(t, s.blobs.Delete(ctx, b, "deleted", nil))
	s.copy(b, "streamed", "copy")
	s.complete(b, "multipart")
	s.writeVault()
	s.writeKV()
	_, err = s.blobs.Scrub(ctx, blobstore.ScrubOptions{}) // which seals segments, and ends the log
	check(t, err)

	s.upload(b, uploadKey, parts()[1:])
	s.put(b, "tail", objects()["tail"])
	check(t, s.blobs.Configure(ctx, b, func(c *blobstore.BucketConfig) error { // last, so that it shapes no object
		*c = bucketConfig[blobstore.BucketConfig](t)
		return nil
	}))
	return pack(t, dir)
}

func putOptions() blobstore.PutOptions {
	return blobstore.PutOptions{Attributes: attributes(), Owner: access.RootUser}
}

func content(data []byte) blobstore.Content {
	return blobstore.Content{Body: bytes.NewReader(data), Size: int64(len(data)), Hash: checksum.Plan{Algorithm: checksum.SHA256}}
}

func (s *stack) put(b *blobstore.Bucket, key string, data []byte) {
	_, err := s.blobs.Put(s.t.Context(), b, key, content(data), putOptions())
	check(s.t, err)
}

func (s *stack) copy(b *blobstore.Bucket, from, to string) {
	source, err := s.blobs.Open(s.t.Context(), b, from, nil)
	check(s.t, err)
	_, err = s.blobs.Copy(s.t.Context(), source, b, to, putOptions(), checksum.None)
	check(s.t, errors.Join(err, source.Close()))
}

func (s *stack) upload(b *blobstore.Bucket, key string, parts [][]byte) (id string, choices []blobstore.PartChoice) {
	options := blobstore.UploadOptions{Attributes: attributes(), Owner: access.RootUser, Algorithm: checksum.SHA256}
	u, err := s.blobs.CreateUpload(s.t.Context(), b, key, options)
	check(s.t, err)
	for i, data := range parts {
		part, err := s.blobs.PutPart(s.t.Context(), b, u, i+1, content(data))
		check(s.t, err)
		choices = append(choices, blobstore.PartChoice{Number: part.Number, ETag: part.ETag})
	}
	return u.ID, choices
}

func (s *stack) complete(b *blobstore.Bucket, key string) {
	id, choices := s.upload(b, key, parts())
	assembly, err := s.blobs.Assemble(s.t.Context(), b, key, id, choices)
	check(s.t, err)
	_, err = s.blobs.Complete(s.t.Context(), b, key, assembly, putOptions())
	check(s.t, err)
}

// addServices stores keys, a script and some usage.
func (s *stack) addServices(b *blobstore.Bucket) {
	_, err := s.keys.EnsureRoot(s.t.Context(), accessKey, secretKey)
	check(s.t, err)
	_, err = s.keys.Create(s.t.Context(), userKey())
	check(s.t, err)

	s.writeScript()

	meter := s.meter()
	meter.Record(b.Account(), usage.Account{}, counts())
	check(s.t, meter.Close())
}
