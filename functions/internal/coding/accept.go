package coding

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

// EncodeFor is Encode for a visitor, who gets the plain body instead if its
// Accept-Encoding rules the coding out, as from Cloudflare's edge.
func (c Coder) EncodeFor(visit web.Header, r *web.Response, manual bool) {
	name := codingOf(r.Header)
	accept, choosy := visit.Lookup("accept-encoding")
	fixed := r.Status == http.StatusPartialContent || mentions(r.Header, "cache-control", "no-transform")
	if name != "" && !fixed && !mentions(r.Header, "vary", "accept-encoding") {
		r.Header.Add("vary", "Accept-Encoding")
	}
	if name == "" || fixed || !choosy || accepts(accept, name) {
		c.Encode(r, manual)
		return
	}
	if _, _, decoding := Original(r.Body, r.Header); manual && !decoding {
		c.Decode(r)
	}
	if r.Body == nil && r.Length > 0 { // declared for a HEAD, and that of the coded bytes
		r.Length = web.UnknownLength
	}
	r.Header.Delete("content-encoding")
	if tag := r.Header.Get("etag"); strings.HasPrefix(tag, `"`) {
		r.Header.Set("etag", "W/"+tag)
	}
}

func mentions(h web.Header, name, word string) bool {
	return strings.Contains(strings.ToLower(h.Get(name)), word)
}

// accepts reports whether name, or failing that "*", is listed with a weight above 0.
func accepts(accept, name string) (ok bool) {
	for item := range strings.SplitSeq(strings.ToLower(accept), ",") {
		coding, parameter, _ := strings.Cut(item, ";")
		_, weight, weighed := strings.Cut(parameter, "=")
		q, _ := strconv.ParseFloat(strings.TrimSpace(weight), 64) // a malformed one accepts nothing
		switch wanted := !weighed || q > 0; strings.TrimSpace(coding) {
		case name:
			return wanted
		case "*":
			ok = wanted
		}
	}
	return ok
}
