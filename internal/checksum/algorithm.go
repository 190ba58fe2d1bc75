// Package checksum computes the digests that S3 clients send and ask for.
package checksum

import (
	"crypto/sha1"
	"crypto/sha256"
	"hash"
	"hash/crc32"
	"strings"

	"github.com/minio/crc64nvme"
)

// Algorithm is one of S3's optional checksums. The values are stored on disk.
type Algorithm uint8

// The algorithms.
const (
	None Algorithm = iota
	CRC32
	CRC32C
	CRC64NVME
	SHA1
	SHA256
)

// Algorithms returns every algorithm but None.
func Algorithms() [5]Algorithm { return [...]Algorithm{CRC32, CRC32C, CRC64NVME, SHA1, SHA256} }

// Parse returns the algorithm that S3 calls name, in any case.
func Parse(name string) (Algorithm, bool) {
	for _, a := range Algorithms() {
		if strings.EqualFold(name, a.String()) {
			return a, true
		}
	}
	return None, false
}

// String returns S3's name for a, or "" for None.
func (a Algorithm) String() string {
	return [...]string{"", "CRC32", "CRC32C", "CRC64NVME", "SHA1", "SHA256"}[a]
}

// Header returns the header that carries a's value, or "" for None.
func (a Algorithm) Header() string {
	const p = "x-amz-checksum-"
	return [...]string{"", p + "crc32", p + "crc32c", p + "crc64nvme", p + "sha1", p + "sha256"}[a]
}

// Size returns the length of a digest in bytes.
func (a Algorithm) Size() int {
	return [...]int{0, crc32.Size, crc32.Size, crc64nvme.Size, sha1.Size, sha256.Size}[a]
}

// IsCRC reports whether the digests of parts can be joined into the whole's.
func (a Algorithm) IsCRC() bool { return a == CRC32 || a == CRC32C || a == CRC64NVME }

// New returns a running hash, or nil for None.
func (a Algorithm) New() hash.Hash {
	switch a {
	case CRC32:
		return crc32.NewIEEE()
	case CRC32C:
		return crc32.New(crc32.MakeTable(crc32.Castagnoli))
	case CRC64NVME:
		return crc64nvme.New()
	case SHA1:
		return sha1.New()
	case SHA256:
		return sha256.New()
	default:
		return nil
	}
}
