package pipeline

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

// A site caches a compressed page under its stored object, so two pages that a
// script cuts from one object must not both pass for it.
func TestASliceIsNotItsObjectsStoredBody(t *testing.T) {
	f := newFixture(t)
	f.seed("pack", strings.Repeat("a", 100_000)+strings.Repeat("b", 100_000))
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		slices := map[string]string{"/a": "bytes=0-99999", "/b": "bytes=100000-"}
		answer := fetch(&web.Request{Method: http.MethodGet, Path: "/pack", Header: header("range", slices[r.Path])})
		answer.Status = http.StatusOK
		return answer
	})
	for key, whole := range map[string]bool{"a": false, "b": false, "pack": true} {
		response := must(must(f.admit("GetObject", access.GetObject, key)).Get(t.Context(), Read{}))
		f.equal(key, StoredBody(response) != nil, whole)
		f.fails("close", response.Close(), nil)
	}
}
