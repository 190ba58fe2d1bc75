package index

import (
	"bytes"
	"testing"
)

func FuzzStoredPair(f *testing.F) {
	f.Add([]byte("key"), []byte("value"), uint64(1), uint(0))
	f.Add([]byte("k"), bytes.Repeat([]byte{0xff}, 20), uint64(1<<63), uint(70))
	f.Fuzz(func(t *testing.T, key, value []byte, revision uint64, bit uint) {
		if p, err := decodePair(key, value); err == nil && len(p.encode()) > len(value) {
			t.Errorf("%x decodes to more than it holds: %+v", value, p)
		}
		stored := Pair{Key: key, Value: value, Revision: revision}.encode()
		if p, err := decodePair(key, stored); err != nil || p.Revision != revision || !bytes.Equal(p.Value, value) {
			t.Errorf("came back as %+v, %v", p, err)
		}
		stored[bit/8%uint(len(stored))] ^= 1 << (bit % 8)
		if p, err := decodePair(key, stored); err == nil && (p.Revision != revision || !bytes.Equal(p.Value, value)) {
			t.Errorf("a flipped bit passed, as %+v", p)
		}
	})
}
