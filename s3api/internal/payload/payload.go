// Package payload turns a request's body, in any of S3's framings, into plain
// bytes and the checks that they must pass.
package payload

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

const decodedLengthHeader = "x-amz-decoded-content-length"

// The values of x-amz-content-sha256 that announce aws-chunked framing.
const (
	signedChunks    = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"
	signedTrailer   = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER"
	unsignedTrailer = "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
)

// Payload is a request's body and what the head promises about it.
type Payload struct {
	Size int64         // of the decoded bytes, or web.UnknownLength
	Plan checksum.Plan // the digests that Verify needs

	body    io.Reader
	chunks  *chunkReader // nil unless the body is aws-chunked
	md5     []byte
	sha256  []byte
	claimed checksum.Sum
}

// Open interprets the head of r, whose Body need not be set until the first
// Read. proof is the zero Proof if r is not signed.
func Open(r *web.Request, proof *sigv4.Proof) (*Payload, error) {
	p := &Payload{Size: r.Length, body: wire{r}}
	if err := p.readMD5(r.Header); err != nil {
		return nil, err
	}
	trailer, err := p.readChecksum(r.Header)
	if err != nil {
		return nil, err
	}
	mode := r.Header.Get(sigv4.PayloadHeader)
	if trailer != "" && mode != signedTrailer && mode != unsignedTrailer {
		return nil, s3err.New(s3err.InvalidRequest, "x-amz-trailer needs %s to be %s or %s.",
			sigv4.PayloadHeader, unsignedTrailer, signedTrailer)
	}
	switch mode {
	case "", sigv4.UnsignedPayload:
		return p, nil
	case unsignedTrailer:
		return p, p.decodeChunks(r.Header, nil, trailer)
	case signedChunks, signedTrailer:
		chain := proof.Chain()
		if chain == nil {
			return nil, s3err.New(s3err.InvalidRequest, "Signed chunks need a signed request.")
		}
		return p, p.decodeChunks(r.Header, chain, trailer)
	default:
		return p, p.readHash(mode)
	}
}

func (p *Payload) readMD5(h web.Header) error {
	text, ok := h.Lookup("content-md5")
	if !ok {
		return nil
	}
	var err error
	if p.md5, err = base64.StdEncoding.DecodeString(text); err != nil || len(p.md5) != md5.Size {
		return s3err.New(s3err.InvalidDigest, "Content-MD5 must be %d bytes in base64.", md5.Size).With("Content-MD5", text)
	}
	return nil
}

func (p *Payload) readHash(text string) error {
	var err error
	if p.sha256, err = hex.DecodeString(text); err != nil || len(p.sha256) != sha256.Size {
		return s3err.Argument(sigv4.PayloadHeader, text, sigv4.PayloadHeader+" must be a SHA-256 in hexadecimal, "+
			strings.Join([]string{sigv4.UnsignedPayload, unsignedTrailer, signedChunks, signedTrailer}, ", ")+".")
	}
	p.Plan.SHA256 = true
	return nil
}

func (p *Payload) decodeChunks(h web.Header, chain *sigv4.Chain, trailer string) error {
	text, ok := h.Lookup(decodedLengthHeader)
	if !ok {
		return s3err.New(s3err.MissingContentLength, "A body in chunks needs the header %s.", decodedLengthHeader)
	}
	var err error
	if p.Size, err = strconv.ParseInt(text, 10, 64); err != nil || p.Size < 0 {
		return s3err.Argument(decodedLengthHeader, text, decodedLengthHeader+" must be a number of bytes.")
	}
	p.chunks = newChunkReader(p.body, p.Size, chain, trailer)
	p.body = p.chunks
	return nil
}

// Read reads the decoded bytes. They count for nothing until Verify accepts them.
func (p *Payload) Read(b []byte) (int, error) { return p.body.Read(b) }

// ReadAll returns a verified body of at most limit bytes.
func (p *Payload) ReadAll(limit int64) ([]byte, error) {
	if p.Size > limit {
		return nil, tooLong(limit)
	}
	data, err := io.ReadAll(io.LimitReader(p, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLong(limit)
	}
	hasher := checksum.NewHasher(p.Plan)
	_, _ = hasher.Write(data) // never fails
	return data, p.Verify(hasher.Digests())
}

func tooLong(limit int64) error {
	return s3err.New(s3err.MaxMessageLengthExceeded, "The body of this request may have at most %d bytes.", limit).
		With("MaxMessageLengthBytes", strconv.FormatInt(limit, 10))
}
