// Package coding treats Content-Encoding as Workers does. A script sees plain
// bytes: what it fetches is decoded, and what it answers is encoded as its
// header says. Both are lazy, and cancel out for a body that is passed on
// unread, which so keeps its bytes, its length and its identity.
package coding

import (
	"context"
	"io"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/share"
	"github.com/ledgestore/ledge/internal/web"
)

// The codings that Workers understands. A body in any other is left alone.
const (
	gzipCoding   = "gzip"
	brotliCoding = "br"
)

func codingOf(h web.Header) string {
	if name := strings.ToLower(h.Get("content-encoding")); name == gzipCoding || name == brotliCoding {
		return name
	}
	return ""
}

// Coder codes the bodies of one script.
type Coder struct {
	Memory *share.Pool // in bytes
	Script string
}

// reserve needs no context: the pool's own patience bounds the wait.
func (c Coder) reserve(bytes int64) (release func(), err error) {
	return c.Memory.Take(context.Background(), c.Script, bytes)
}

// Decode makes r's body plain. Its headers stay as they are.
func (c Coder) Decode(r *web.Response) {
	if name := codingOf(r.Header); name != "" && r.Body != nil && r.Length != 0 {
		r.Body, r.Length = &decoder{coder: c, name: name, source: r.Body, length: r.Length}, web.UnknownLength
	}
}

// Encode gives r's body the coding that its header names, unless manual says
// that it has it already.
func (c Coder) Encode(r *web.Response, manual bool) {
	if source, length, ok := Original(r.Body, r.Header); ok {
		r.Body, r.Length = source, length
	} else if name := codingOf(r.Header); name != "" && r.Body != nil && !manual {
		r.Body, r.Length = &encoder{coder: c, name: name, source: r.Body, live: r.Length < 0}, web.UnknownLength
	}
}

// Original undoes Decode, if body is unread and came in the coding that h names.
func Original(body io.Reader, h web.Header) (source io.ReadCloser, length int64, ok bool) {
	if d, ok := body.(*decoder); ok && !d.started && d.name == codingOf(h) {
		return d.source, d.length, true
	}
	return nil, 0, false
}

// Beneath returns the body that all of body's coding is applied to.
func Beneath(body io.ReadCloser) io.ReadCloser {
	switch b := body.(type) {
	case *decoder:
		return Beneath(b.source)
	case *encoder:
		return Beneath(b.source)
	}
	return body
}
