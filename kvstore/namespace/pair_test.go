package namespace_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

func TestValuesOfEverySizeSurviveARestart(t *testing.T) {
	f := newFixture(t)
	for _, size := range []int{0, 1, 16 << 10, 16<<10 + 1, 1<<20 + 1, namespace.MaxValueBytes} {
		value := noise(size)
		written := f.mustPut("known", value, namespace.Attributes{Metadata: []byte(`{ "a": 1 }`)})
		_, err := f.KV.Put(t.Context(), f.ns, "unknown", bytes.NewReader(value), -1, namespace.PutOptions{})
		want(t, err, nil)
		f.Reopen()
		f.wantValue("known", value)
		f.wantValue("unknown", value)
		info, err := f.KV.Stat(t.Context(), f.ns, "known")
		want(t, err, nil)
		same(t, *info, namespace.Info{Key: "known", Size: int64(size), ETag: written.ETag, Metadata: []byte(`{"a":1}`)})
		f.wantStored(2*size+len(`known{"a":1}unknown`), 2)
	}
	want(t, f.KV.DeleteMany(t.Context(), f.ns, []string{"known", "unknown", "known", "absent"}), nil)
	f.wantStored(0, 0)
	same(t, f.records(keyspace.Pair, keyspace.Blob), 0)
}

func TestARefusedPutChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.mustPut("k", []byte("old"), namespace.Attributes{})
	broken, now := errors.New("the client left"), time.Now().Unix()
	for _, c := range []struct {
		key  string
		body io.Reader
		size int64
		a    namespace.Attributes
		err  error
	}{
		{key: "", err: namespace.ErrKey},
		{key: "..", err: namespace.ErrKey},
		{key: "\xff", err: namespace.ErrKey},
		{key: strings.Repeat("é", 257), err: namespace.ErrKeyTooLong},
		{key: "k", size: namespace.MaxValueBytes + 1, err: namespace.ErrValueTooLarge},
		{key: "k", body: bytes.NewReader(make([]byte, namespace.MaxValueBytes+1)), size: -1, err: namespace.ErrValueTooLarge},
		{key: "k", body: strings.NewReader("ab"), size: 3, err: namespace.ErrIncomplete},
		{key: "k", body: strings.NewReader("ab"), size: 1, err: namespace.ErrIncomplete},
		{key: "k", body: strings.NewReader("ab"), size: 1 << 20, err: namespace.ErrIncomplete},
		{key: "k", body: bytes.NewReader(noise(50_001)), size: 50_000, err: namespace.ErrIncomplete},
		{key: "k", body: iotest.ErrReader(broken), size: -1, err: broken},
		{key: "k", a: namespace.Attributes{Metadata: []byte("{")}, err: namespace.ErrMetadata},
		{key: "k", a: namespace.Attributes{Metadata: []byte(strconv.Quote(strings.Repeat("m", 1023)))}, err: namespace.ErrMetadataTooLarge},
		{key: "k", a: namespace.Attributes{TTL: 59}, err: namespace.ErrTTL},
		{key: "k", a: namespace.Attributes{TTL: 1 << 62}, err: namespace.ErrTTL},
		{key: "k", a: namespace.Attributes{Expiration: now + 30}, err: namespace.ErrExpiration},
		{key: "k", a: namespace.Attributes{Expiration: now * 1000}, err: namespace.ErrExpiration},
	} {
		_, err := f.KV.Put(t.Context(), f.ns, c.key, c.body, c.size, namespace.PutOptions{Attributes: c.a})
		want(t, err, c.err)
	}
	f.wantValue("k", []byte("old"))
	f.wantStored(len("kold"), 1)
}

func ifMatch(etag string) namespace.Condition {
	return func(current *namespace.Info) error {
		if current == nil || current.ETag != etag {
			return namespace.ErrPrecondition
		}
		return nil
	}
}

// Two stores share no lock and no cache, as two machines would not.
func TestConditionalWritesLoseNoUpdate(t *testing.T) {
	const writers, increments = 6, 15
	f := newFixture(t)
	other := namespace.Open(t.Context(), namespace.Config{Meta: f.Meta, Blobs: f.Blobs.Values(), Manual: true})
	defer other.Close()
	first := f.mustPut("count", nil, namespace.Attributes{})
	var all sync.WaitGroup
	for i := range writers {
		store := []*namespace.Store{f.KV, other}[i%2]
		all.Go(func() {
			for done := 0; done < increments; {
				value, info, err := f.get("count")
				if err == nil { // it grows into a blob on the way
					value = append(value, make([]byte, 400)...)
					_, err = store.Put(t.Context(), f.ns, "count", bytes.NewReader(value), -1, namespace.PutOptions{If: ifMatch(info.ETag)})
				}
				if err == nil {
					done++
				} else if !errors.Is(err, namespace.ErrPrecondition) {
					t.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	want(t, f.KV.Delete(t.Context(), f.ns, "count", ifMatch(first.ETag)), namespace.ErrPrecondition)
	f.wantStored(len("count")+writers*increments*400, 1)
	same(t, f.records(keyspace.Blob), 1)
}

func TestAnOpenValueOutlivesItsKey(t *testing.T) {
	f, value := newFixture(t), noise(3<<20)
	f.mustPut("k", value, namespace.Attributes{})
	v, err := f.KV.Get(t.Context(), f.ns, "k")
	want(t, err, nil)
	defer v.Close()
	want(t, errors.Join(f.KV.Delete(t.Context(), f.ns, "k", nil), f.Blobs.Maintain(t.Context())), nil)
	var got bytes.Buffer
	_, err = v.WriteTo(&got)
	want(t, err, nil)
	same(t, bytes.Equal(got.Bytes(), value), true)
}

func TestListingPagesInByteOrder(t *testing.T) {
	f := newFixture(t)
	keys := []string{"\x00", "a", "a\x00", "a/1", "a/2", "a/3", "b", "é"}
	for _, key := range keys {
		f.mustPut(key, nil, namespace.Attributes{})
	}
	for limit := range len(keys) + 2 {
		same(t, f.keys(namespace.ListOptions{Limit: limit}), keys)
		same(t, f.keys(namespace.ListOptions{Limit: limit, Prefix: "a"}), keys[1:6])
	}
	for opts, refusal := range map[namespace.ListOptions]error{
		{Limit: 1001}: namespace.ErrLimit, {Limit: -1}: namespace.ErrLimit, {Cursor: "?"}: namespace.ErrCursor,
	} {
		_, err := f.KV.List(t.Context(), f.ns, opts)
		want(t, err, refusal)
	}
}

func TestBulkWritesAreCheckedFirstAndTheLastWins(t *testing.T) {
	f := newFixture(t)
	var pairs []namespace.Pair
	for i := range 600 { // as large as records get, and then blobs
		pairs = append(pairs, namespace.Pair{Key: fmt.Sprintf("%0512d", i%500), Value: noise(16<<10 + i/400), Attributes: namespace.Attributes{TTL: 600}})
	}
	want(t, f.KV.PutMany(t.Context(), f.ns, append(pairs[:600:600], namespace.Pair{Key: "."})), namespace.ErrKey)
	want(t, f.KV.PutMany(t.Context(), f.ns, make([]namespace.Pair, namespace.MaxBulkWrites+1)), namespace.ErrBulkTooLarge)
	f.wantStored(0, 0)
	for range 2 {
		want(t, f.KV.PutMany(t.Context(), f.ns, pairs), nil)
	}
	for _, p := range pairs[100:] {
		f.wantValue(p.Key, p.Value)
	}
	f.wantStored(500*(512+16<<10)+200, 500)
	same(t, f.records(keyspace.Blob), 200)
}

func TestAScrubNamesALostValue(t *testing.T) {
	f := newFixture(t)
	f.mustPut("large", noise(2<<20), namespace.Attributes{})
	f.Close()
	shards, err := filepath.Glob(filepath.Join(f.Dir, "drives", "[123]", drive.SegmentsDir, "*"))
	want(t, err, nil)
	for _, shard := range shards {
		want(t, os.Remove(shard), nil)
	}
	f.Open()
	_, _, err = f.get("large")
	want(t, err, kvstore.ErrCorrupt)
	report, err := f.Blobs.Scrub(t.Context(), blobstore.ScrubOptions{})
	want(t, err, nil)
	same(t, report.Lost, []blobstore.Lost{{Namespace: "notes", Key: "large"}})
}

func BenchmarkGet(b *testing.B) {
	f := newFixture(b)
	f.mustPut("k", noise(1024), namespace.Attributes{})
	for b.Loop() {
		v, err := f.KV.Get(b.Context(), f.ns, "k")
		if err != nil {
			b.Fatal(err)
		}
		v.Close()
	}
}
