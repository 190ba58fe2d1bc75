// Package wire is an HTTP/1.1 client that does as little as it can for each
// request. A load generator shares its cores with the server that it measures,
// and the SDK spends more on a small request than a fast server does.
package wire

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/zeebo/xxh3"
)

const unsignedPayload = "UNSIGNED-PAYLOAD"

// Request is a signed request, ready to be sent any number of times until its
// signature is fifteen minutes old.
type Request struct {
	head []byte
	body []byte
	want *Digest // of the response's body; nil accepts any

	headOnly bool // want is checked against Content-Length
	absent   bool // the status must be 404
}

// Digest identifies the bytes that a response must carry.
type Digest struct {
	size int64
	sum  uint64 // or zero for any
}

// DigestOf returns the digest of content.
func DigestOf(content []byte) Digest {
	return Digest{size: int64(len(content)), sum: xxh3.Hash(content)}
}

// SizeOf returns a digest that any content of that size has.
func SizeOf(size int) Digest { return Digest{size: int64(size)} }

func (d Digest) admits(got Digest) bool {
	return d.size == got.size && (d.sum == 0 || d.sum == got.sum)
}

// Signer makes requests for one endpoint.
type Signer struct {
	endpoint    string
	region      string
	credentials aws.Credentials
	signer      *v4.Signer
}

// NewSigner returns a signer for an endpoint such as "http://127.0.0.1:9000".
func NewSigner(endpoint, region string, credentials aws.Credentials) *Signer {
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	return &Signer{endpoint: endpoint, region: region, credentials: credentials, signer: signer}
}

// Put returns a request that stores body, which it keeps without copying.
func (s *Signer) Put(ctx context.Context, path string, body []byte) (Request, error) {
	head, err := s.head(ctx, http.MethodPut, path, len(body))
	return Request{head: head, body: body}, err
}

// Get returns a request that fails unless the response carries want.
func (s *Signer) Get(ctx context.Context, path string, want Digest) (Request, error) {
	head, err := s.head(ctx, http.MethodGet, path, 0)
	return Request{head: head, want: &want}, err
}

// Range returns a request that fails unless the object has want at an offset.
func (s *Signer) Range(ctx context.Context, path string, offset int, want []byte) (Request, error) {
	r, err := s.Get(ctx, path, DigestOf(want))
	r.head = fmt.Appendf(bytes.TrimSuffix(r.head, []byte("\r\n")), "Range: bytes=%d-%d\r\n\r\n", offset, offset+len(want)-1)
	return r, err
}

// Head returns a request that fails unless the object has that size.
func (s *Signer) Head(ctx context.Context, path string, size int) (Request, error) {
	head, err := s.head(ctx, http.MethodHead, path, 0)
	return Request{head: head, want: new(SizeOf(size)), headOnly: true}, err
}

// Absent returns a request that fails if the object exists.
func (s *Signer) Absent(ctx context.Context, path string) (Request, error) {
	head, err := s.head(ctx, http.MethodHead, path, 0)
	return Request{head: head, headOnly: true, absent: true}, err
}

// List returns a request for a page of a listing, whose path includes its query.
func (s *Signer) List(ctx context.Context, path string) (Request, error) {
	head, err := s.head(ctx, http.MethodGet, path, 0)
	return Request{head: head}, err
}

// Delete returns a request that deletes an object.
func (s *Signer) Delete(ctx context.Context, path string) (Request, error) {
	head, err := s.head(ctx, http.MethodDelete, path, 0)
	return Request{head: head}, err
}

func (s *Signer) head(ctx context.Context, method, path string, bodyBytes int) ([]byte, error) {
	r, err := http.NewRequestWithContext(ctx, method, s.endpoint+path, nil)
	if err != nil {
		return nil, err
	}
	r.ContentLength = int64(bodyBytes)
	r.Header.Set("X-Amz-Content-Sha256", unsignedPayload)
	if err := s.signer.SignHTTP(ctx, s.credentials, r, unsignedPayload, "s3", s.region, time.Now()); err != nil {
		return nil, fmt.Errorf("sign %s %s: %w", method, path, err)
	}

	var head bytes.Buffer
	fmt.Fprintf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\n", method, r.URL.RequestURI(), r.Host)
	if method == http.MethodPut {
		fmt.Fprintf(&head, "Content-Length: %d\r\n", bodyBytes)
	}
	if err := r.Header.Write(&head); err != nil {
		return nil, err
	}
	head.WriteString("\r\n")
	return head.Bytes(), nil
}

// String returns the request's method and path.
func (r *Request) String() string {
	line, _, _ := bytes.Cut(r.head, []byte(" HTTP/1.1"))
	return string(line)
}
