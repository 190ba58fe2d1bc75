package checksum

import (
	"encoding/binary"
	"hash/crc32"
)

const crc64NVMEPolynomial = 0x9a6c9329ac4bc9b5 // bit-reversed, like crc32's

// Join returns the CRC of the parts laid end to end, from their CRCs and sizes
// alone. Appending n bytes multiplies a CRC by x^(8n), modulo its polynomial.
func Join(a Algorithm, parts []Sum, sizes []int64) Sum {
	f := fieldOf(a)
	var whole uint64
	shift, shiftSize := f.one, int64(0) // parts mostly share a size
	for i, part := range parts {
		if sizes[i] != shiftSize {
			shift, shiftSize = f.power(f.one>>8, sizes[i]), sizes[i]
		}
		var padded [8]byte
		copy(padded[8-a.Size():], part.Digest)
		whole = f.multiply(whole, shift) ^ binary.BigEndian.Uint64(padded[:])
	}
	digest := binary.BigEndian.AppendUint64(nil, whole)
	return Sum{Algorithm: a, Digest: string(digest[8-a.Size():])}
}

// field is arithmetic modulo a CRC's polynomial. The top bit is x^0.
type field struct{ polynomial, one uint64 }

func fieldOf(a Algorithm) field {
	switch a {
	case CRC32:
		return field{crc32.IEEE, 1 << 31}
	case CRC32C:
		return field{crc32.Castagnoli, 1 << 31}
	default:
		return field{crc64NVMEPolynomial, 1 << 63}
	}
}

func (f field) multiply(a, b uint64) (product uint64) {
	for bit := f.one; bit != 0; bit >>= 1 {
		if a&bit != 0 {
			product ^= b
		}
		b = b>>1 ^ b&1*f.polynomial
	}
	return product
}

func (f field) power(base uint64, n int64) uint64 {
	result := f.one
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			result = f.multiply(result, base)
		}
		base = f.multiply(base, base)
	}
	return result
}
