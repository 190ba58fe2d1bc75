package webcrypto

import (
	"bytes"
	"crypto/aes"
	"encoding/binary"
	"slices"
)

// The constants of AES Key Wrap, RFC 3394.
const (
	halfBlock     = aes.BlockSize / 2
	wrapRounds    = 6
	wrapIntegrity = uint64(0xA6A6A6A6A6A6A6A6)
)

func wrapKW(p dictionary, k *key, data []byte) []byte {
	if len(data) < 2*halfBlock || len(data)%halfBlock != 0 {
		panic(p.fail(operationError, "AES-KW wraps a multiple of 8 bytes, and at least 16, not %d", len(data)))
	}
	block, n := newAES(p, k), len(data)/halfBlock
	out, integrity := slices.Concat(make([]byte, halfBlock), data), wrapIntegrity
	var b [aes.BlockSize]byte
	for step := range wrapRounds * n {
		half := out[halfBlock*(1+step%n):][:halfBlock]
		binary.BigEndian.PutUint64(b[:], integrity)
		copy(b[halfBlock:], half)
		block.Encrypt(b[:], b[:])
		integrity = binary.BigEndian.Uint64(b[:]) ^ uint64(step+1)
		copy(half, b[halfBlock:])
	}
	binary.BigEndian.PutUint64(out, integrity)
	return out
}

func unwrapKW(p dictionary, k *key, data []byte) []byte {
	if len(data) < 3*halfBlock || len(data)%halfBlock != 0 {
		panic(p.undecryptable())
	}
	block, n := newAES(p, k), len(data)/halfBlock-1
	out, integrity := bytes.Clone(data[halfBlock:]), binary.BigEndian.Uint64(data)
	var b [aes.BlockSize]byte
	for step := wrapRounds*n - 1; step >= 0; step-- {
		half := out[halfBlock*(step%n):][:halfBlock]
		binary.BigEndian.PutUint64(b[:], integrity^uint64(step+1))
		copy(b[halfBlock:], half)
		block.Decrypt(b[:], b[:])
		integrity = binary.BigEndian.Uint64(b[:])
		copy(half, b[halfBlock:])
	}
	if integrity != wrapIntegrity {
		panic(p.undecryptable())
	}
	return out
}
