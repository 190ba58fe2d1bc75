package kvstore

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore/internal/index"
)

func FuzzLogRecord(f *testing.F) {
	f.Add(record{}.encode())
	f.Add(record{
		digest:  index.Digest{Count: 1, Bytes: 10, Sum: 1 << 63},
		changes: []change{{key: []byte("k"), value: []byte("v")}, {key: []byte("gone"), deleted: true}},
	}.encode())
	f.Add([]byte("\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		r, err := decodeRecord(payload)
		if err != nil {
			wantCorrupt(t, err)
			return
		}
		if again, err := decodeRecord(r.encode()); err != nil || !reflect.DeepEqual(again, r) {
			t.Errorf("%+v came back as %+v, %v", r, again, err)
		}
	})
}

func FuzzSnapshotRecord(f *testing.F) {
	f.Add([]byte("\x01\x0a\x07\x01k\x05\x01v"))
	f.Add([]byte("\x00\x00\x00\x01k\x05\xff\xff\xff\xff\x0f"))
	rewrite := func(payload []byte) ([]byte, error) {
		var head, pairs wire.Writer
		digest, err := decodePairs(payload, func(p index.Pair) { encodePair(&pairs, p) })
		encodeDigest(&head, digest)
		return append(head, pairs...), err
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		first, err := rewrite(payload)
		if err != nil {
			wantCorrupt(t, err)
			return
		}
		// Only a padded varint makes the two differ, and it is longer.
		if len(first) >= len(payload) && !bytes.Equal(first, payload) {
			t.Errorf("%x came back as %x", payload, first)
		}
	})
}

func wantCorrupt(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ErrCorrupt) {
		t.Errorf("%v is not reported as damage", err)
	}
}

func FuzzRelayedTxn(f *testing.F) {
	var txn Txn
	txn.IfAtMost("total", -1)
	txn.Add("total", -2)
	txn.Put("k", []byte("v"))
	txn.Track("total", "course", 3)
	txn.IfHeld(Lease{"name", "token"})
	f.Add(txn.encode())
	f.Add([]byte("\xff\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, request []byte) {
		first, err := decodeTxn(request)
		if err != nil {
			return
		}
		if again, err := decodeTxn(first.encode()); err != nil || !reflect.DeepEqual(again, first) {
			t.Errorf("%+v came back as %+v, %v", first, again, err)
		}
	})
}
