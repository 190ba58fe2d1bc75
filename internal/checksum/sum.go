package checksum

import (
	"encoding/base64"
	"fmt"
	"strconv"
)

// Sum is the checksum of an object or a part. The zero Sum means none, and
// Sums compare with ==.
type Sum struct {
	Algorithm Algorithm
	Digest    string // raw bytes
	Parts     int    // above zero for a composite: a digest of that many parts' digests
}

// Decode parses a digest in base64, as headers carry it.
func Decode(a Algorithm, text string) (Sum, error) {
	digest, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(digest) != a.Size() {
		return Sum{}, fmt.Errorf("a %s checksum must be %d bytes in base64", a, a.Size())
	}
	return Sum{Algorithm: a, Digest: string(digest)}, nil
}

// String returns the digest in base64, followed by "-N" for a composite.
func (s Sum) String() string {
	text := base64.StdEncoding.EncodeToString([]byte(s.Digest))
	if s.Parts > 0 {
		text += "-" + strconv.Itoa(s.Parts)
	}
	return text
}

// Type returns S3's name for how the sum was made.
func (s Sum) Type() string { return TypeName(s.Parts > 0) }

// TypeName is Type for a sum that is not at hand.
func TypeName(composite bool) string {
	if composite {
		return "COMPOSITE"
	}
	return "FULL_OBJECT"
}

// Composite returns the digest of the parts' digests.
func Composite(a Algorithm, parts []Sum) Sum {
	h := a.New()
	for _, part := range parts {
		h.Write([]byte(part.Digest))
	}
	return Sum{Algorithm: a, Digest: string(h.Sum(nil)), Parts: len(parts)}
}
