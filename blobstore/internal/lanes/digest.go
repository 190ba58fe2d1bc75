package lanes

import (
	"crypto/md5"
	"encoding"
	"encoding/binary"
	"hash"
)

// longWriteBytes is the least that is worth handing to another goroutine.
const longWriteBytes = 128 << 10

// Where crypto/md5 keeps its state and length when marshalled, which Go promises not to change.
const (
	stateAt  = len("md5\x01")
	lengthAt = stateAt + md5.Size + md5.BlockSize
)

type resumable interface {
	hash.Hash
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// digest is crypto/md5, whose state the engine borrows for the middle of a long write.
type digest struct {
	resumable
	engine *Engine
	saved  []byte
}

// NewMD5 returns a hash like md5.New's.
func (e *Engine) NewMD5() hash.Hash {
	plain := md5.New()
	if r, ok := plain.(resumable); ok && supported() {
		return &digest{resumable: r, engine: e}
	}
	return plain
}

func (d *digest) Write(p []byte) (int, error) {
	if len(p) < longWriteBytes {
		return d.resumable.Write(p)
	}
	start := int(-d.save() % md5.BlockSize)
	end := start + (len(p)-start)/md5.BlockSize*md5.BlockSize
	d.plain(p[:start])
	d.engine.run(d, p[start:end])
	d.plain(p[end:])
	return len(p), nil
}

func (d *digest) plain(p []byte) { _, _ = d.resumable.Write(p) } // never fails

// save marshals the hash, and returns how many bytes it has taken.
func (d *digest) save() uint64 {
	d.saved, _ = d.AppendBinary(d.saved[:0]) // never fails
	return binary.BigEndian.Uint64(d.saved[lengthAt:])
}

func (d *digest) lend(state *[4][width]uint32, lane int) {
	d.save()
	for word := range state {
		state[word][lane] = binary.BigEndian.Uint32(d.saved[stateAt+4*word:])
	}
}

func (d *digest) takeBack(state *[4][width]uint32, lane, hashed int) {
	for word := range state {
		binary.BigEndian.PutUint32(d.saved[stateAt+4*word:], state[word][lane])
	}
	length := d.saved[lengthAt:]
	binary.BigEndian.PutUint64(length, binary.BigEndian.Uint64(length)+uint64(hashed))
	_ = d.UnmarshalBinary(d.saved) // its own form
}
