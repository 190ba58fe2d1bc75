package index

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/drive"
)

// Badger returns a flipped bit as data, so each stored value starts with a
// checksum over its key, its revision and itself.
const sumBytes = 8

// pairOverheadBytes is about what a snapshot adds to a key and a value.
const pairOverheadBytes = 8

// Pair is a key and its value.
type Pair struct {
	Key      []byte
	Value    []byte
	Revision uint64 // of the commit that wrote it; never zero
}

// Digest summarises a set of pairs, whatever their order.
type Digest struct {
	Count uint64 `json:"count"`
	Bytes uint64 `json:"bytes"`
	Sum   uint64 `json:"sum"`
}

// Add puts p into the set.
func (d *Digest) Add(p Pair) {
	d.Count++
	d.Bytes += uint64(len(p.Key) + len(p.Value) + pairOverheadBytes)
	d.Sum += p.Sum()
}

// Remove takes p out of the set.
func (d *Digest) Remove(p Pair) { d.Forget(len(p.Key)+len(p.Value), p.Sum()) }

// Forget takes out a pair of which only the length and the Sum are known.
func (d *Digest) Forget(length int, sum uint64) {
	d.Count--
	d.Bytes -= uint64(length + pairOverheadBytes)
	d.Sum -= sum
}

// Sum is the pair's checksum.
func (p Pair) Sum() uint64 { return xxh3.HashSeed(p.Value, xxh3.HashSeed(p.Key, p.Revision)) }

func (p Pair) encode() []byte {
	stored := make([]byte, 0, sumBytes+binary.MaxVarintLen64+len(p.Value))
	stored = binary.BigEndian.AppendUint64(stored, p.Sum())
	return append(binary.AppendUvarint(stored, p.Revision), p.Value...)
}

// decodePair checks a stored value. The pair aliases it.
func decodePair(key, stored []byte) (Pair, error) {
	if len(stored) > sumBytes {
		revision, n := binary.Uvarint(stored[sumBytes:])
		p := Pair{Key: key, Value: stored[sumBytes+max(n, 0):], Revision: revision}
		if n > 0 && p.Sum() == binary.BigEndian.Uint64(stored) {
			return p, nil
		}
	}
	return Pair{}, fmt.Errorf("%w: the index entry for %q fails its checksum", drive.ErrCorrupt, key)
}
