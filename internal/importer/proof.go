package importer

import (
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/s3client"
)

var errMismatch = errors.New("the copy does not match the source")

// proof is what a copy is verified against, beside its size. Any of it may be missing.
type proof struct {
	etag      string // an MD5, or one of the parts' MD5s
	algorithm checksum.Algorithm
	digest    string
	composite bool // the digest is of the parts' digests
}

func proofOf(o *s3client.Object, ignoreETags bool) (p proof) {
	digits, _, dashed := strings.Cut(o.ETag, "-")
	multipart := partsOf(o.ETag) > 0
	if sum, err := hex.DecodeString(digits); err == nil && len(sum) == md5.Size && dashed == multipart && !o.OpaqueTag && !ignoreETags {
		p.etag = strings.ToLower(o.ETag)
	}
	for _, algorithm := range checksum.Algorithms() {
		text, _, composite := strings.Cut(o.Header.Get(algorithm.Header()), "-")
		composite = composite || o.Header.Get("x-amz-checksum-type") == "COMPOSITE" || multipart && !algorithm.IsCRC()
		if sum, err := checksum.Decode(algorithm, text); err == nil && text != "" && (multipart || !composite) {
			p.algorithm, p.digest, p.composite = algorithm, sum.Digest, composite
		}
	}
	return p
}

// partsOf returns the number of parts that an ETag tells of, or zero.
func partsOf(etag string) int {
	_, suffix, _ := strings.Cut(etag, "-")
	if n, err := strconv.Atoi(suffix); err == nil && n > 0 && n <= blobstore.MaxParts {
		return n
	}
	return 0
}

// withoutLayout leaves what still holds for a copy that is cut into other parts.
func (p proof) withoutLayout() proof {
	if partsOf(p.etag) > 0 {
		p.etag = ""
	}
	if p.composite || !p.algorithm.IsCRC() {
		return proof{etag: p.etag}
	}
	return p
}

func (p proof) check(etag string, sum checksum.Sum) error {
	switch {
	case p.etag != "" && p.etag != etag:
		return fmt.Errorf("%w: its ETag is %s, and the source's %s", errMismatch, etag, p.etag)
	case p.digest != "" && p.digest != sum.Digest:
		return fmt.Errorf("%w: its %s checksum differs", errMismatch, p.algorithm)
	}
	return nil
}

func (p proof) outcome() outcome {
	if p == (proof{}) {
		return copiedSize
	}
	return copied
}
