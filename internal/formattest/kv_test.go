package formattest

import (
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const namespaceID = "notes-id"

func values() map[string]readertest.Value {
	return map[string]readertest.Value{
		"small/ü": {Body: body("small", 100), Metadata: `{"colour":"green"}`},
		"large":   {Body: body("large", 40_000), Expiration: uint64(clock().Unix() + 3600)},
	}
}

// writeKV leaves one namespace, and another that is deleted and not yet freed.
func (s *stack) writeKV() {
	ctx := s.t.Context()
	ns, err := s.kv.Create(ctx, namespaceID, "notes", access.RootUser)
	check(s.t, err)
	for key, v := range values() {
		attributes := namespace.Attributes{Metadata: []byte(v.Metadata), Expiration: int64(v.Expiration)}
		check(s.t, s.kv.PutMany(ctx, ns, []namespace.Pair{{Key: key, Value: v.Body, Attributes: attributes}}))
	}
	gone, err := s.kv.Create(ctx, "", "gone", access.RootUser)
	check(s.t, err)
	check(s.t, errors.Join(s.kv.PutMany(ctx, gone, []namespace.Pair{{Key: "k"}}), s.kv.Remove(ctx, gone)))
}

func (s *stack) wantKV() {
	ns, err := s.kv.Titled(s.t.Context(), "notes")
	check(s.t, err)
	for key, want := range values() {
		v, err := s.kv.Get(s.t.Context(), ns, key)
		check(s.t, err)
		data, err := io.ReadAll(v)
		check(s.t, errors.Join(err, v.Close()))
		got := readertest.Value{Body: data, Metadata: string(v.Metadata), Expiration: uint64(v.Expiration)}
		same(s.t, key+": the right value", reflect.DeepEqual(got, want), true)
	}
}

func wantKVRecovered(t *testing.T, s *readertest.Store) {
	number, err := s.NamespaceNumber("notes")
	check(t, err)
	found, err := s.Values(number)
	check(t, err)
	same(t, "the right KV values", reflect.DeepEqual(found, values()), true)

	var size uint64
	for key, v := range found {
		size += uint64(len(key) + len(v.Body) + len(v.Metadata))
	}
	counters := []int64{s.Counter("Ni"), s.Counter("Nc"), s.Counter("Ns" + number + "b"), s.Counter("Ns" + number + "k")}
	same(t, "KV's counters", counters, []int64{2, 1, int64(size), 2})
	same(t, "the deleted namespaces", s.Keys("Nd"), []string{"Nd" + words(2)})
	same(t, "the expiry", string(s.Pairs["Ne"+words(found["large"].Expiration)+"V"+number+"large"].Value), namespaceID)

	const second = 5*3600 + 6*60 + 7 // of the clock's day
	day := s.Pairs["Ug2026-03-04"+number+"n"+namespaceID+"\x00root"]
	same(t, "the day's stored bytes", string(day.Value), words(0, size, size, second, 0, 0))
}

func words(values ...uint64) string {
	var encoded []byte
	for _, v := range values {
		encoded = binary.BigEndian.AppendUint64(encoded, v)
	}
	return string(encoded)
}
