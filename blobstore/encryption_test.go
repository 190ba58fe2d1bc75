package blobstore

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/ledgestore/ledge/internal/vfs"
)

func (f *fixture) wantRanges(key string, customerKey, data []byte) {
	f.t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 12 {
		from := random.IntN(len(data)+1) * min(i, 1)
		want := Range{int64(from), int64(len(data) - from - random.IntN(len(data)-from+1)*min(i, 1))}
		opts := ReadOptions{CustomerKey: customerKey}
		if i%2 == 0 {
			opts.Choose = func(*Object) (Range, error) { return want, nil }
		}
		r, err := f.OpenVersion(f.t.Context(), f.bucket, key, opts)
		f.must(err)
		if opts.Choose == nil {
			f.must(r.Prime())
			r.Narrow(want)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data[from:][:want.Length]) {
			f.t.Fatalf("%s of %d bytes, %+v: %d bytes, %v", key, len(data), want, len(got), err)
		}
		r.Close()
	}
}

func TestEncryptedObjectsReadBackAndNeverReachADriveInTheClear(t *testing.T) {
	for _, e := range []Encryption{{Cipher: StoreKey}, {Cipher: CustomerKey, Key: noise(9, 32)}} {
		f, ctx := newFixture(t, 1), t.Context()
		var data []byte
		for i, size := range []int{0, 1, 65535, 65536, 65537, 2 * 65536, mib + 99} {
			data = noise(1, size)
			content := Content{Body: iotest.DataErrReader(bytes.NewReader(data)), Size: []int64{int64(size), -1}[i%2]}
			o, err := f.Put(ctx, f.bucket, "k", content, PutOptions{Encryption: e})
			f.must(err)
			if o.Size != int64(size) || (o.ETag == fmt.Sprintf("%x", md5.Sum(data))) != (e.Cipher == StoreKey) {
				t.Errorf("cipher %d: size %d, ETag %s", e.Cipher, o.Size, o.ETag)
			}
			f.wantRanges("k", e.Key, data)
		}

		u, err := f.CreateUpload(ctx, f.bucket, "parts", UploadOptions{Encryption: e})
		f.must(err)
		first := noise(1, MinPartBytes+7)
		a, err := f.Assemble(ctx, f.bucket, "parts", u.ID, []PartChoice{f.putPart(u, 2, first), f.putPart(u, 5, data)})
		f.must(err)
		o, err := f.Complete(ctx, f.bucket, "parts", a, PutOptions{})
		f.must(err)
		f.reopen()
		f.wantRanges("parts", e.Key, slices.Concat(first, data))
		if parts, err := f.PartsOf(ctx, o); err != nil || parts[1] != (ObjectPart{Number: 5, Range: Range{int64(len(first)), int64(len(data))}}) {
			t.Errorf("parts %+v, %v", parts, err)
		}

		for path := range f.sim.Files("/") {
			if stored, _ := vfs.ReadFile(f.sim, path, 1<<30); bytes.Contains(stored, data[:32]) || e.Key != nil && bytes.Contains(stored, e.Key) {
				t.Errorf("%s holds a secret in the clear", path)
			}
		}
	}
}

func TestACustomerKeyIsNeededExactlyWhereItWasUsed(t *testing.T) {
	f, ctx, key := newFixture(t, 1), t.Context(), noise(9, 32)
	f.must(f.configure(func(c *BucketConfig) { c.Encrypt = true }))
	_, err := f.Put(ctx, f.bucket, "theirs", contentOf([]byte("v")), PutOptions{Encryption: Encryption{CustomerKey, key}})
	f.must(err)
	src, err := f.OpenVersion(ctx, f.bucket, "theirs", ReadOptions{CustomerKey: key})
	f.must(err)
	defer src.Close()
	if o, err := f.Copy(ctx, src, f.bucket, "ours", PutOptions{}, 0); err != nil || o.Cipher != StoreKey {
		t.Fatalf("a copy into a bucket that encrypts: %+v, %v", o, err)
	}
	f.want(map[string][]byte{"ours": []byte("v")})
	for want, c := range map[error]struct {
		name string
		key  []byte
	}{ErrKeyRequired: {"theirs", nil}, ErrWrongKey: {"theirs", noise(8, 32)}, ErrKeyNotNeeded: {"ours", key}} {
		if _, err := f.OpenVersion(ctx, f.bucket, c.name, ReadOptions{CustomerKey: c.key}); !errors.Is(err, want) {
			t.Errorf("%v, want %v", err, want)
		}
	}
}
