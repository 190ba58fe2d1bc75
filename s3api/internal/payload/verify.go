package payload

import (
	"bytes"
	"encoding/hex"
	"strings"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

const checksumPrefix = "x-amz-checksum-"

// Algorithm returns the algorithm that a header names, or checksum.None.
func Algorithm(h web.Header, header string) (checksum.Algorithm, error) {
	name := h.Get(header)
	if name == "" {
		return checksum.None, nil
	}
	return parseAlgorithm(name)
}

func parseAlgorithm(name string) (checksum.Algorithm, error) {
	algorithm, ok := checksum.Parse(name)
	if !ok {
		return algorithm, s3err.New(s3err.InvalidRequest, "The checksum algorithm %q is not one of %v.", name, checksum.Algorithms())
	}
	return algorithm, nil
}

// readChecksum finds the one checksum of a request, and returns its name if it
// is to come in a trailer.
func (p *Payload) readChecksum(h web.Header) (trailer string, err error) {
	for _, algorithm := range checksum.Algorithms() {
		text, ok := h.Lookup(algorithm.Header())
		if !ok {
			continue
		}
		if err := p.choose(algorithm); err != nil {
			return "", err
		}
		if p.claimed, err = decode(algorithm, text); err != nil {
			return "", err
		}
	}
	if trailer = strings.ToLower(h.Get("x-amz-trailer")); trailer != "" {
		algorithm, err := parseAlgorithm(strings.TrimPrefix(trailer, checksumPrefix))
		if err != nil {
			return "", err
		}
		if err := p.choose(algorithm); err != nil {
			return "", err
		}
	}
	named, err := Algorithm(h, "x-amz-sdk-checksum-algorithm")
	if err != nil || named == checksum.None || named == p.Plan.Algorithm {
		return trailer, err
	}
	return trailer, p.choose(named)
}

func (p *Payload) choose(algorithm checksum.Algorithm) error {
	if p.Plan.Algorithm != checksum.None {
		return s3err.New(s3err.InvalidRequest, "A request may have one checksum, but this has %v and %v.", p.Plan.Algorithm, algorithm)
	}
	p.Plan.Algorithm = algorithm
	return nil
}

func decode(algorithm checksum.Algorithm, text string) (checksum.Sum, error) {
	sum, err := checksum.Decode(algorithm, text)
	if err != nil {
		return sum, s3err.New(s3err.BadDigest, "The value of %s is invalid: %v.", algorithm.Header(), err)
	}
	return sum, nil
}

// Verify compares the digests of the whole body with what the client promised.
func (p *Payload) Verify(d checksum.Digests) error {
	if p.sha256 != nil && !bytes.Equal(p.sha256, d.SHA256[:]) {
		return s3err.New(s3err.XAmzContentSHA256Mismatch, "The body does not match %s.", sigv4.PayloadHeader).
			With("ClientComputedContentSHA256", hex.EncodeToString(p.sha256)).
			With("S3ComputedContentSHA256", hex.EncodeToString(d.SHA256[:]))
	}
	if p.md5 != nil && !bytes.Equal(p.md5, d.MD5[:]) {
		return s3err.New(s3err.BadDigest, "The body does not match its Content-MD5.")
	}
	claimed, err := p.claimedSum()
	if err != nil {
		return err
	}
	if claimed.Algorithm != checksum.None && claimed != d.Sum {
		return s3err.New(s3err.BadDigest, "The body's %v is %v, not %v.", claimed.Algorithm, d.Sum, claimed)
	}
	return nil
}

func (p *Payload) claimedSum() (checksum.Sum, error) {
	if p.chunks == nil {
		return p.claimed, nil
	}
	if err := p.chunks.finish(); err != nil || p.chunks.trailer == "" {
		return p.claimed, err
	}
	return decode(p.Plan.Algorithm, p.chunks.checksum)
}
