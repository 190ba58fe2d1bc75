package webcrypto

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	constant "crypto/subtle"
	"encoding/binary"
	"slices"

	"filippo.io/bigmod"
)

// This is RSA-PSS with a saltLength of 0, which crypto/rsa takes to mean any
// length. Without a salt a digest has one encoding, so verifying is comparing.

func signSaltless(p dictionary, k *key, data []byte) []byte {
	private := k.material.(*rsa.PrivateKey)
	n := p.modulus(&private.PublicKey)
	exponent := private.D.FillBytes(make([]byte, n.Size()))
	return bigmod.NewNat().Exp(p.encodePSS(k.hash, data, n), exponent, n).Bytes(n)
}

func verifySaltless(p dictionary, k *key, signature, data []byte) bool {
	public := k.material.(*rsa.PublicKey)
	n := p.modulus(public)
	s, err := bigmod.NewNat().SetBytes(signature, n)
	if err != nil || len(signature) != n.Size() {
		return false
	}
	return bigmod.NewNat().ExpShortVarTime(s, uint(public.E), n).Equal(p.encodePSS(k.hash, data, n)) == 1
}

func (d dictionary) modulus(public *rsa.PublicKey) *bigmod.Modulus {
	if public.N.Bit(0) == 0 { // bigmod would panic
		panic(d.fail(operationError, "the RSA modulus is even"))
	}
	n, err := bigmod.NewModulus(public.N.Bytes())
	d.check(operationError, err)
	return n
}

// encodePSS is EMSA-PSS-ENCODE of RFC 8017. The smallest key has room for the largest hash.
func (d dictionary) encodePSS(hash crypto.Hash, data []byte, n *bigmod.Modulus) *bigmod.Nat {
	const padding, trailer = 8, 0xBC
	h := d.sum(hash.New(), slices.Concat(make([]byte, padding), d.sum(hash.New(), data)))

	bits := n.BitLen() - 1
	size := (bits + 7) / 8
	block := make([]byte, size-len(h)-1)
	block[len(block)-1] = 1
	for counter := 0; counter*len(h) < len(block); counter++ { // MGF1
		part := block[counter*len(h):]
		constant.XORBytes(part, part, d.sum(hash.New(), binary.BigEndian.AppendUint32(bytes.Clone(h), uint32(counter))))
	}
	block[0] &= 0xFF >> (8*size - bits)

	encoded, err := bigmod.NewNat().SetBytes(slices.Concat(block, h, []byte{trailer}), n)
	d.check(operationError, err)
	return encoded
}
