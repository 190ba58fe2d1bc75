// Package crypt encrypts an object's bytes so that any range can be read alone.
//
// Each part is cut into chunks, and each chunk is a random nonce, AES-256-GCM
// ciphertext and a tag. The tag also covers the part's number, the chunk's
// index and whether it is the last, so chunks cannot be moved or cut off.
package crypt

import "encoding/binary"

const (
	// KeyBytes is the length of a key.
	KeyBytes = 32

	chunkBytes    = 64 << 10
	overheadBytes = 12 + 16
	sealedBytes   = chunkBytes + overheadBytes
)

// SealedSize returns the stored size of a part, or -1 for -1.
func SealedSize(plain int64) int64 {
	if plain < 0 {
		return plain
	}
	return plain + (plain+chunkBytes-1)/chunkBytes*overheadBytes
}

// PlainSize undoes SealedSize.
func PlainSize(sealed int64) int64 {
	return sealed - (sealed+sealedBytes-1)/sealedBytes*overheadBytes
}

func place(part int, chunk int64, last bool) []byte {
	data := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(make([]byte, 0, 13), uint32(part)), uint64(chunk))
	if last {
		return append(data, 1)
	}
	return append(data, 0)
}
