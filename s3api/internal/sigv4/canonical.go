package sigv4

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

// Request is a request with its target decoded.
type Request struct {
	*web.Request

	DecodedPath string
	Params      uri.Query
}

// reading is one way in which the signer may have seen a request. Each tells
// requests apart as well as the standard one, so trying several is safe.
type reading uint8

const (
	standard         reading = iota
	pathAsSent               // the signer did not escape the path afresh
	identityEncoding         // a proxy has since rewritten Accept-Encoding
	readings
)

func (c *Claim) appendCanonical(b []byte, r Request, as reading) []byte {
	b = append(append(b, r.Method...), '\n')
	if as == pathAsSent {
		b = append(b, r.Path...)
	} else {
		b = uri.AppendPath(b, r.DecodedPath)
	}
	b = append(c.appendQuery(append(b, '\n'), r.Params), '\n')
	for name := range strings.SplitSeq(c.signedHeaders, ";") {
		b = append(append(b, name...), ':')
		switch {
		case name == "host":
			b = append(b, r.Host...)
		case name == "accept-encoding" && as == identityEncoding:
			b = append(b, "identity"...)
		default:
			b = appendValues(b, r.Header, name)
		}
		b = append(b, '\n')
	}
	b = append(append(append(b, '\n'), c.signedHeaders...), '\n')
	return append(b, c.payloadHash...)
}

// appendQuery appends the parameters in the order of their escaped forms.
func (c *Claim) appendQuery(b []byte, q uri.Query) []byte {
	sorted := make([]uri.Param, 0, 16)
	for _, p := range q {
		if !c.presigned || p.Name != "X-Amz-Signature" {
			sorted = append(sorted, p)
		}
	}
	slices.SortFunc(sorted, func(x, y uri.Param) int {
		return cmp.Or(uri.CompareEscaped(x.Name, y.Name), uri.CompareEscaped(x.Value, y.Value))
	})
	for i, p := range sorted {
		if i > 0 {
			b = append(b, '&')
		}
		b = uri.AppendComponent(append(uri.AppendComponent(b, p.Name), '='), p.Value)
	}
	return b
}

// appendValues appends a header's values with runs of blanks collapsed.
func appendValues(b []byte, h web.Header, name string) []byte {
	separator := ""
	for _, f := range h {
		if f.Name != name {
			continue
		}
		b = append(b, separator...)
		separator = ","
		start, blank := len(b), false
		for i := range len(f.Value) {
			c := f.Value[i]
			if c == ' ' || c == '\t' {
				blank = len(b) > start
				continue
			}
			if blank {
				b, blank = append(b, ' '), false
			}
			b = append(b, c)
		}
	}
	return b
}

// appendPreamble appends the lines that every string to sign starts with.
func (c *Claim) appendPreamble(b []byte, algorithm string) []byte {
	for _, piece := range [...]string{algorithm, "\n", c.stamp, "\n", c.day, "/", c.region, scopeSuffix, "\n"} {
		b = append(b, piece...)
	}
	return b
}

func (c *Claim) appendStringToSign(b, canonical []byte) []byte {
	digest := sha256.Sum256(canonical)
	return hex.AppendEncode(c.appendPreamble(b, Algorithm), digest[:])
}
