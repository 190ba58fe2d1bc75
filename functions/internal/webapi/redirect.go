package webapi

import (
	"net/http"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// follow is the Fetch standard's "HTTP-redirect fetch".
func (f *fetching) follow(status int, location string) {
	r := f.request
	if f.redirects++; f.redirects > limits.Redirects {
		panic(f.NewTypeError("Too many redirects: the limit is %d, and the last was from %.200q", limits.Redirects, r.url))
	}
	from, to := f.parseURL(r.url, goja.Undefined()), f.parseURL(location, f.ToValue(r.url))
	if from.Scheme() != to.Scheme() || from.Host() != to.Host() {
		r.headers.fields.Delete("authorization")
	}
	r.url = to.Href(false)
	switch {
	case status == http.StatusSeeOther && r.method != http.MethodHead, status <= http.StatusFound && r.method == http.MethodPost:
		r.method, f.spare = http.MethodGet, nil
		for _, name := range [...]string{"content-encoding", "content-language", "content-length", "content-location", "content-type"} {
			r.headers.fields.Delete(name)
		}
	case f.streamed:
		panic(f.NewTypeError("a %d redirect needs the request's body again, but that was a stream: use a string or a buffer", status))
	}
	f.send(f.spare)
}
