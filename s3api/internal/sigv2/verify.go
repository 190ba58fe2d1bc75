package sigv2

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

// Request is what a signature covers.
type Request struct {
	Method       string
	Header       web.Header
	Resource     string    // "/BUCKET" if the host names one, then the path as sent
	Subresources uri.Query // the parameters that are signed, decoded
}

// Verify checks that whoever made the claim knew secret, and signed r.
func (c *Claim) Verify(secret string, r Request) error {
	err := c.VerifyText(secret, c.stringToSign(r))
	if err != nil && strings.LastIndexByte(r.Resource, '/') == 0 && r.Resource != "/" {
		r.Resource += "/" // boto3 sends /BUCKET and signs /BUCKET/, which means the same
		if c.VerifyText(secret, c.stringToSign(r)) == nil {
			return nil
		}
	}
	return err
}

// VerifyText checks that whoever made the claim knew secret, and signed text.
func (c *Claim) VerifyText(secret, text string) error {
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(text))
	if hmac.Equal(base64.StdEncoding.AppendEncode(nil, mac.Sum(nil)), []byte(c.Signature)) {
		return nil
	}
	return s3err.New(s3err.SignatureDoesNotMatch,
		"The signature does not match. Check the secret key, and compare StringToSign with what the client signed.").
		With("AWSAccessKeyId", c.AccessKey).
		With("StringToSign", text).
		With("SignatureProvided", c.Signature)
}

func (c *Claim) stringToSign(r Request) string {
	var b strings.Builder
	for _, line := range [...]string{r.Method, r.Header.Get("content-md5"), r.Header.Get("content-type"), c.date} {
		b.WriteString(line + "\n")
	}
	writeHeaders(&b, r.Header)
	b.WriteString(r.Resource)
	separator := "?"
	byName := func(x, y uri.Param) int { return strings.Compare(x.Name, y.Name) }
	for _, p := range slices.SortedStableFunc(slices.Values(r.Subresources), byName) {
		b.WriteString(separator + p.Name)
		if separator = "&"; p.Value != "" {
			b.WriteString("=" + p.Value)
		}
	}
	return b.String()
}

// writeHeaders writes a line for each x-amz-* name, in order, with its values joined.
func writeHeaders(b *strings.Builder, h web.Header) {
	h = slices.DeleteFunc(slices.Clone(h), func(f web.Field) bool { return !strings.HasPrefix(f.Name, "x-amz-") })
	slices.SortStableFunc(h, func(x, y web.Field) int { return strings.Compare(x.Name, y.Name) })
	for i, f := range h {
		if i == 0 || h[i-1].Name != f.Name {
			b.WriteString(f.Name + ":")
		}
		b.WriteString(strings.Trim(f.Value, " \t"))
		if i+1 < len(h) && h[i+1].Name == f.Name {
			b.WriteByte(',')
		} else {
			b.WriteByte('\n')
		}
	}
}
