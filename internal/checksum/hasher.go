package checksum

import (
	"crypto/md5"
	"crypto/sha256"
	"hash"
)

// Plan says what to compute over a body, beside its MD5.
type Plan struct {
	Algorithm Algorithm // the checksum to store, or None
	SHA256    bool      // the payload hash that a signature covers
}

// Digests holds what a Plan asked for.
type Digests struct {
	MD5    [md5.Size]byte
	SHA256 [sha256.Size]byte
	Sum    Sum
}

// Hasher computes the digests of a Plan in one pass.
type Hasher struct {
	plan             Plan
	md5, sha256, sum hash.Hash
	hashes           []hash.Hash
}

// NewHasher returns a Hasher that follows plan.
func NewHasher(plan Plan) *Hasher { return NewHasherWith(plan, md5.New()) }

// NewHasherWith is NewHasher with the caller's own new MD5.
func NewHasherWith(plan Plan, md5 hash.Hash) *Hasher {
	h := &Hasher{plan: plan, md5: md5, sum: plan.Algorithm.New()}
	h.hashes = append(make([]hash.Hash, 0, 3), h.md5)
	if h.sum != nil {
		h.hashes = append(h.hashes, h.sum)
	}
	if plan.Algorithm == SHA256 {
		h.sha256 = h.sum
	} else if plan.SHA256 {
		h.sha256 = sha256.New()
		h.hashes = append(h.hashes, h.sha256)
	}
	return h
}

// Hashes returns the independent hashes, for a caller that feeds them in
// parallel instead of calling Write.
func (h *Hasher) Hashes() []hash.Hash { return h.hashes }

// Write feeds every hash. It never fails.
func (h *Hasher) Write(p []byte) (int, error) {
	for _, each := range h.hashes {
		each.Write(p)
	}
	return len(p), nil
}

// Digests returns the digests of what has been written.
func (h *Hasher) Digests() Digests {
	var d Digests
	h.md5.Sum(d.MD5[:0])
	if h.sha256 != nil {
		h.sha256.Sum(d.SHA256[:0])
	}
	if h.sum != nil {
		d.Sum = Sum{Algorithm: h.plan.Algorithm, Digest: string(h.sum.Sum(nil))}
	}
	return d
}
