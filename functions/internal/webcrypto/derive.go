package webcrypto

import (
	"crypto/hkdf"
	"crypto/pbkdf2"
	"encoding"
	"hash"
)

const (
	anyLength         = -1   // of derived bits: as many as the algorithm yields
	sumsPerCheckpoint = 4096 // about a millisecond
)

// derivingAlgorithms stretch a secret. Their keys cannot be made or exported.
func derivingAlgorithms() []*algorithm {
	all := []*algorithm{{name: "HKDF", derive: deriveHKDF}, {name: "PBKDF2", derive: derivePBKDF2}}
	for _, alg := range all {
		alg.usages = []string{"deriveKey", "deriveBits"}
		alg.length = func(dictionary) int { return anyLength }
		alg.parse = parseSecret
		alg.adopt = func(p dictionary, k *key) {
			if k.extractable {
				panic(p.fail(syntaxError, "a key for %s cannot be extractable", alg.name))
			}
		}
	}
	return all
}

func (a *api) derivedBytes(bits int) int {
	if bits == anyLength || bits%8 != 0 || bits > 8*maxSecretBytes {
		panic(a.fail(operationError, "the length to derive must be a multiple of 8 bits, and at most %d", 8*maxSecretBytes))
	}
	return bits / 8
}

func deriveHKDF(p dictionary, k *key, bits int) []byte {
	salt, info := p.data("salt"), p.data("info")
	out, err := hkdf.Key(p.pausingHashes(), k.secret(), salt, string(info), p.derivedBytes(bits))
	p.check(operationError, err)
	return out
}

func derivePBKDF2(p dictionary, k *key, bits int) []byte {
	hashes, salt, iterations, size := p.pausingHashes(), p.data("salt"), p.number("iterations"), p.derivedBytes(bits)
	if iterations == 0 {
		panic(p.fail(operationError, "PBKDF2 needs at least one iteration"))
	}
	if size == 0 {
		return nil
	}
	out, err := pbkdf2.Key(hashes, string(k.secret()), salt, iterations, size)
	p.check(operationError, err)
	return out
}

// resumableHash is a hash whose state HMAC can save, which halves its work.
type resumableHash interface {
	hash.Hash
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// pausingHash puts checkpoints into the loops of the library that uses it.
type pausingHash struct {
	resumableHash
	api  *api
	sums int
}

func (d dictionary) pausingHashes() func() hash.Hash {
	h := d.hash()
	return func() hash.Hash { return &pausingHash{resumableHash: h.New().(resumableHash), api: d.api} }
}

func (h *pausingHash) Write(data []byte) (int, error) {
	if len(data) > h.BlockSize() {
		h.api.checkpoint()
	}
	h.api.feed(h.resumableHash, data)
	return len(data), nil
}

func (h *pausingHash) Sum(prefix []byte) []byte {
	if h.sums++; h.sums%sumsPerCheckpoint == 0 {
		h.api.checkpoint()
	}
	return h.resumableHash.Sum(prefix)
}
