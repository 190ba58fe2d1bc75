package namespace_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// fixture is a real store with one namespace.
type fixture struct {
	*storetest.Stack
	t  testing.TB
	ns *namespace.Namespace
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{Stack: storetest.New(t), t: t}
	var err error
	f.ns, err = f.KV.Create(t.Context(), "", "notes", "ada")
	want(t, err, nil)
	return f
}

func noise(size int) []byte {
	b := make([]byte, size)
	rand.NewChaCha8([32]byte{byte(size)}).Read(b)
	return b
}

func (f *fixture) put(key string, value []byte, opts namespace.PutOptions) (*namespace.Info, error) {
	return f.KV.Put(f.t.Context(), f.ns, key, bytes.NewReader(value), int64(len(value)), opts)
}

func (f *fixture) mustPut(key string, value []byte, a namespace.Attributes) *namespace.Info {
	f.t.Helper()
	info, err := f.put(key, value, namespace.PutOptions{Attributes: a})
	want(f.t, err, nil)
	return info
}

func (f *fixture) get(key string) ([]byte, *namespace.Info, error) {
	v, err := f.KV.Get(f.t.Context(), f.ns, key)
	if err != nil {
		return nil, nil, err
	}
	defer v.Close()
	value, err := io.ReadAll(v)
	return value, v.Info, err
}

func (f *fixture) wantValue(key string, value []byte) {
	f.t.Helper()
	got, _, err := f.get(key)
	if want(f.t, err, nil); !bytes.Equal(got, value) {
		f.t.Fatalf("%s: read %d bytes that differ from the %d stored", key, len(got), len(value))
	}
}

func (f *fixture) wantStored(size, keys int) {
	f.t.Helper()
	got, err := f.KV.Stored(f.t.Context(), f.ns)
	want(f.t, err, nil)
	same(f.t, got, namespace.Stored{Bytes: int64(size), Keys: int64(keys)})
}

// keys lists through every page.
func (f *fixture) keys(opts namespace.ListOptions) (keys []string) {
	f.t.Helper()
	for {
		page, err := f.KV.List(f.t.Context(), f.ns, opts)
		want(f.t, err, nil)
		for _, info := range page.Keys {
			keys = append(keys, info.Key)
		}
		if opts.Cursor = page.Cursor; page.Cursor == "" {
			return keys
		}
	}
}

// records counts what the metadata holds under prefixes.
func (f *fixture) records(prefixes ...string) (n int) {
	for _, prefix := range prefixes {
		want(f.t, f.Meta.Each(f.t.Context(), prefix, func(kvstore.Entry) error { n++; return nil }), nil)
	}
	return n
}

func want(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
