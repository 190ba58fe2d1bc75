package edge

import (
	"bytes"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/ledgestore/ledge/internal/web"
)

// readRequest copies the head of a request out of fasthttp's buffers, into one
// string that all its parts share. It works from the bytes as sent, because
// signatures cover them and fasthttp's parsed view is cleaned and rewritten.
func (c *conn) readRequest(h *fasthttp.RequestHeader) *web.Request {
	method, host, target := h.Method(), h.Host(), h.RequestURI()
	head := appendID(c.scratch[:0])
	head = append(head, method...)
	head = append(head, host...)
	head = append(head, target...)
	head, fields := appendFields(head, h.RawHeaders())
	c.scratch = head

	rest := string(head)
	take := func(n int) (part string) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	r := &web.Request{Scheme: c.scheme, Client: c.client, Confidential: c.server.tls != nil || c.client.IsLoopback()}
	r.ID = take(idChars)
	r.Method = take(len(method))
	r.Host = take(len(host))
	r.Path, r.Query = splitTarget(take(len(target)))
	r.Header = splitFields(rest, fields)
	if c.proxied {
		c.server.Proxies.Restore(r)
	} else if name := c.server.ProxyHeader; name != "" {
		r.Header.Delete(name)
	}

	switch length := h.ContentLength(); {
	case length == -1:
		r.Length = web.UnknownLength
	case length > 0:
		r.Length = int64(length)
	}
	return r
}

// splitTarget returns the path, never empty, and the query of a request target.
// A proxy's absolute form loses its scheme and host.
func splitTarget(target string) (path, query string) {
	path, query, _ = strings.Cut(target, "?")
	if strings.HasPrefix(path, "/") {
		return path, query
	}
	if _, rest, absolute := strings.Cut(path, "://"); absolute {
		path = ""
		if slash := strings.IndexByte(rest, '/'); slash >= 0 {
			path = rest[slash:]
		}
	}
	if path == "" {
		path = "/"
	}
	return path, query
}

// appendFields appends each field of a valid header block as "name:value\n",
// with the name in lower case and folded lines joined, and counts them.
func appendFields(dst, block []byte) (_ []byte, count int) {
	for line := range bytes.Lines(block) {
		if line[0] == ' ' || line[0] == '\t' {
			dst[len(dst)-1] = ' '
			dst = append(append(dst, trimSpace(line)...), '\n')
			continue
		}
		colon := bytes.IndexByte(line, ':')
		if colon < 0 {
			break
		}
		for _, b := range line[:colon+1] {
			if 'A' <= b && b <= 'Z' {
				b += 'a' - 'A'
			}
			dst = append(dst, b)
		}
		dst = append(append(dst, trimSpace(line[colon+1:])...), '\n')
		count++
	}
	return dst, count
}

// trimSpace leaves Unicode spaces alone: they are part of a value.
func trimSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}

func splitFields(lines string, count int) web.Header {
	header := make(web.Header, count)
	for i := range header {
		colon, end := strings.IndexByte(lines, ':'), strings.IndexByte(lines, '\n')
		header[i] = web.Field{Name: lines[:colon], Value: lines[colon+1 : end]}
		lines = lines[end+1:]
	}
	return header
}
