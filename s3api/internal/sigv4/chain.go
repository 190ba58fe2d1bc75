package sigv4

import (
	"encoding/hex"

	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// Chain checks the signatures of a body's chunks. Each covers the one before,
// back to the request's own, so no chunk can be dropped, added or moved.
type Chain struct {
	proof    Proof
	previous signature
	toSign   []byte
}

// Chain returns the chain that starts at p, or nil if p is the zero Proof.
func (p *Proof) Chain() *Chain {
	if p.key == nil {
		return nil
	}
	c := &Chain{proof: *p}
	copy(c.previous[:], p.claim.signature)
	return c
}

// Chunk checks the signature of the next chunk, given its SHA-256.
func (c *Chain) Chunk(digest []byte, provided string) error {
	return c.link(Algorithm+"-PAYLOAD", emptyHash+"\n", digest, provided)
}

// Trailer checks the signature of the trailer, given its SHA-256.
func (c *Chain) Trailer(digest []byte, provided string) error {
	return c.link(Algorithm+"-TRAILER", "", digest, provided)
}

func (c *Chain) link(algorithm, headersLine string, digest []byte, provided string) error {
	b := c.proof.claim.appendPreamble(c.toSign[:0], algorithm)
	b = append(append(b, c.previous[:]...), '\n')
	c.toSign = hex.AppendEncode(append(b, headersLine...), digest)
	if c.previous = c.proof.key.sign(c.toSign); !c.previous.equals(provided) {
		return s3err.New(s3err.SignatureDoesNotMatch, "The signature of a chunk of the body does not match.").
			With("StringToSign", string(c.toSign)).
			With("SignatureProvided", provided)
	}
	return nil
}
