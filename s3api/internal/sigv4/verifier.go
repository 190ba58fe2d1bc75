package sigv4

import (
	"strings"
	"sync"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// maxSignedHeaders is as many as fit in the 8 KB of headers that AWS allows.
const maxSignedHeaders = 512

type scratch struct{ canonical, toSign []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Verifier checks signatures. The zero value is ready for concurrent use.
type Verifier struct{ cache keyCache }

// Proof is a claim that has been verified.
type Proof struct {
	claim Claim
	key   *signingKey
}

// Verify checks that whoever made the claim knew secret, and signed r.
func (v *Verifier) Verify(c Claim, secret string, r Request) (Proof, error) {
	if err := c.checkCoverage(r.Header); err != nil {
		return Proof{}, err
	}
	id := keyID{secret, c.day, c.region}
	key := v.cache.get(id)
	cached := key != nil
	if !cached {
		key = derive(id)
	}

	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for as := range readings {
		s.canonical = c.appendCanonical(s.canonical[:0], r, as)
		s.toSign = c.appendStringToSign(s.toSign[:0], s.canonical)
		if want := key.sign(s.toSign); want.equals(c.signature) {
			if !cached {
				// Clones, so that the cache does not pin a request's head.
				v.cache.add(keyID{secret, strings.Clone(c.day), strings.Clone(c.region)}, key)
			}
			return Proof{c, key}, nil
		}
	}
	return Proof{}, c.mismatch(r)
}

// checkCoverage refuses headers that change what a request does but are not
// signed: with them, a URL presigned for an upload could copy any object.
func (c *Claim) checkCoverage(h web.Header) error {
	if err := c.checkSignedHeaders(); err != nil {
		return err
	}
	if !c.signs("host") {
		return unsigned("host")
	}
	for _, f := range h {
		if f.Name == PayloadHeader || f.Name == "x-amz-date" {
			continue // the string to sign holds their values anyway
		}
		if strings.HasPrefix(f.Name, "x-amz-") && !c.signs(f.Name) {
			return unsigned(f.Name)
		}
	}
	return nil
}

// checkSignedHeaders keeps the canonical request no larger than the head.
func (c *Claim) checkSignedHeaders() error {
	count, previous := 0, ""
	for name := range strings.SplitSeq(c.signedHeaders, ";") {
		if count++; count > maxSignedHeaders || name <= previous {
			return s3err.New(s3err.AuthorizationHeaderMalformed,
				"SignedHeaders must name up to %d headers, each once and in order.", maxSignedHeaders)
		}
		previous = name
	}
	return nil
}

func unsigned(header string) error {
	return s3err.New(s3err.AccessDenied, "The request has a header that must be signed and is not: %s.", header).
		With("HeadersNotSigned", header)
}

// mismatch shows what the server signed, which is how a user finds the proxy
// that rewrote a header.
func (c *Claim) mismatch(r Request) error {
	canonical := c.appendCanonical(nil, r, standard)
	return s3err.New(s3err.SignatureDoesNotMatch,
		"The signature does not match. Check the secret key, and that no proxy changed the host (%s) or a signed header (%s).",
		r.Host, c.signedHeaders).
		With("AWSAccessKeyId", c.AccessKey).
		With("StringToSign", string(c.appendStringToSign(nil, canonical))).
		With("SignatureProvided", c.signature).
		With("CanonicalRequest", string(canonical))
}
