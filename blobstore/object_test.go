package blobstore

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

func TestObjectsAndRangesReadBack(t *testing.T) {
	f := newFixture(t, 6)
	objects := f.assortment()
	f.reopen()
	f.want(objects)
	for key, data := range objects {
		random := rand.New(rand.NewPCG(1, uint64(len(data))))
		for i := range 20 {
			from := random.IntN(len(data) + 1)
			to := from + random.IntN(len(data)-from+1)
			want := Range{Offset: int64(from), Length: int64(to - from)}
			choose := func(*Object) (Range, error) { return want, nil }
			if i%2 == 1 {
				choose = nil
			}
			r, err := f.Open(t.Context(), f.bucket, key, choose)
			f.must(err)
			if choose == nil {
				f.must(r.Prime())
				r.Narrow(want)
			}
			var got bytes.Buffer
			if _, err := r.WriteTo(&got); err != nil || !bytes.Equal(got.Bytes(), data[from:to]) {
				t.Errorf("%s %+v: %d bytes, %v", key, want, got.Len(), err)
			}
			r.Close()
		}
	}
}

func TestAnObjectKeepsItsDescription(t *testing.T) {
	f := newFixture(t, 3)
	for _, size := range []int{5, 3 * mib} {
		data := noise(1, size)
		content := Content{Body: iotest.HalfReader(bytes.NewReader(data)), Size: -1, Hash: checksum.Plan{Algorithm: checksum.CRC32C}}
		put, err := f.Put(t.Context(), f.bucket, "k", content, PutOptions{Owner: "ann", Attributes: Attributes{
			Header: web.Header{{Name: "x-amz-meta-a", Value: "é"}}, Tags: []Tag{{"t", ""}},
		}})
		f.must(err)
		f.reopen()
		got, err := f.Stat(t.Context(), f.bucket, "k")
		f.must(err)
		put.revision = got.revision
		h := checksum.NewHasher(content.Hash)
		h.Write(data)
		if !reflect.DeepEqual(got, put) || got.ETag != fmt.Sprintf("%x", md5.Sum(data)) || got.Checksum != h.Digests().Sum {
			t.Errorf("stored %+v, read %+v", put, got)
		}
	}
}

func TestARefusedUploadStoresNothing(t *testing.T) {
	f := newFixture(t, 6)
	f.must(f.put("k", []byte("old")))
	refusal := errors.New("bad digest")
	for _, size := range []int{100, 3 * mib} {
		body := func() io.Reader { return bytes.NewReader(noise(1, size)) }
		cut := func(err error) io.Reader { return io.MultiReader(body(), iotest.ErrReader(err)) }
		for want, content := range map[error]Content{
			ErrIncomplete:       {Body: body(), Size: int64(size) + 1},
			io.ErrUnexpectedEOF: {Body: cut(io.ErrUnexpectedEOF), Size: -1},
			io.EOF:              {Body: cut(fmt.Errorf("connection: %w", io.EOF)), Size: -1},
			refusal:             {Body: body(), Size: int64(size), Verify: func(checksum.Digests) error { return refusal }},
			ErrTooLarge:         {Body: body(), Size: MaxPutBytes + 1},
		} {
			if _, err := f.Put(t.Context(), f.bucket, "k", content, PutOptions{}); !errors.Is(err, want) {
				t.Errorf("%d bytes: %v, want %v", size, err, want)
			}
		}
		if _, err := f.Put(t.Context(), f.bucket, "k", Content{Body: body(), Size: int64(size) - 1}, PutOptions{}); !errors.Is(err, ErrIncomplete) {
			t.Errorf("a body longer than declared: %v", err)
		}
	}
	for key, want := range map[string]error{"": ErrKey, "\xff": ErrKey, strings.Repeat("é", 513): ErrKeyTooLong} {
		if err := f.put(key, nil); !errors.Is(err, want) {
			t.Errorf("key %.9q: %v", key, err)
		}
	}
	f.want(map[string][]byte{"k": []byte("old")})
	f.wantStored(Stored{Bytes: 3, Objects: 1})
	f.remove("k")
	f.wantNoShards()
}

func TestOneConditionalWriterWins(t *testing.T) {
	f := newFixture(t, 6)
	taken := errors.New("taken")
	var winners, losers atomic.Int32
	var wg sync.WaitGroup
	for i := range 32 {
		wg.Go(func() {
			_, err := f.Put(t.Context(), f.bucket, "k", contentOf(noise(i, 10)), PutOptions{If: func(current *Object) error {
				if current != nil {
					return taken
				}
				return nil
			}})
			if err == nil {
				winners.Add(1)
			} else if errors.Is(err, taken) {
				losers.Add(1)
			}
		})
	}
	wg.Wait()
	if winners.Load() != 1 || losers.Load() != 31 {
		t.Errorf("%d won and %d lost", winners.Load(), losers.Load())
	}
	f.wantStored(Stored{Bytes: 10, Objects: 1})
}

func (f *fixture) copy(from, to string) error {
	src, err := f.Open(f.t.Context(), f.bucket, from, nil)
	if err != nil {
		return err
	}
	defer src.Close()
	_, err = f.Copy(f.t.Context(), src, f.bucket, to, PutOptions{}, checksum.None)
	return err
}

func TestCopiesShareBytesUntilTheLastIsDeleted(t *testing.T) {
	f := newFixture(t, 6)
	data := noise(1, 2*mib)
	f.must(f.put("source", data))
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			if err := f.copy("source", fmt.Sprint("copy", i%8)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	f.must(f.copy("source", "source"))
	f.wantStored(Stored{Bytes: 9 * 2 * mib, Objects: 9})
	if n := len(f.shards()); n != 6 {
		t.Errorf("%d shard files, want one segment's", n)
	}
	f.remove("source")
	for i := range 8 {
		f.settle()
		f.want(map[string][]byte{fmt.Sprint("copy", i): data})
		f.remove(fmt.Sprint("copy", i))
	}
	f.wantStored(Stored{})
	f.wantNoShards()
}

func TestAReaderKeepsItsBytesThroughADelete(t *testing.T) {
	f := newFixture(t, 6)
	data := noise(1, 2*mib)
	f.must(f.put("k", data))
	r, err := f.Open(t.Context(), f.bucket, "k", nil)
	f.must(err)
	f.remove("k")
	f.settle()
	_, err = f.Copy(t.Context(), r, f.bucket, "rescued", PutOptions{}, checksum.None)
	f.must(err)
	r.Close()
	f.settle()
	f.want(map[string][]byte{"rescued": data})
	if n := len(f.shards()); n != 6 {
		t.Errorf("%d shard files, want only the copy's", n)
	}
}

func TestBuckets(t *testing.T) {
	f, ctx := newFixture(t, 1), t.Context()
	for _, name := range []string{"ab", "Upper", "a_b", "-ab", "a..b", "a.-b", "10.0.0.1", "x.web", "x.fn", strings.Repeat("a", 64)} {
		if _, err := f.CreateBucket(ctx, name, "root"); !errors.Is(err, ErrBucketName) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, err := f.CreateBucket(ctx, "bucket", "root"); !errors.Is(err, ErrBucketExists) {
		t.Errorf("creating twice: %v", err)
	}
	f.must(f.Configure(ctx, f.bucket, func(c *BucketConfig) error { c.Public = true; return nil }))
	f.must(f.put("k", []byte("v")))
	f.upload("unfinished", noise(1, 10))
	if err := f.DeleteBucket(ctx, f.bucket); !errors.Is(err, ErrBucketNotEmpty) {
		t.Errorf("deleting a bucket in use: %v", err)
	}
	f.wantStored(Stored{Bytes: 11, Objects: 1})
	f.remove("k")
	f.must(f.DeleteBucket(ctx, f.bucket))

	again, err := f.CreateBucket(ctx, "bucket", "other")
	f.must(err)
	if err := f.put("late", []byte("for the old bucket")); !errors.Is(err, ErrNoBucket) || again.Config.Public {
		t.Errorf("a write to the deleted bucket: %v; the new one is %+v", err, again)
	}
	f.wantNoShards()
}
