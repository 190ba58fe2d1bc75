// Package console serves the web console, a page that calls the admin API with
// the key that its user types. The package holds no rights and reads no data.
package console

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/web"
)

// policy lets the page run its one script and call its own origin. Trusted
// Types with no policy make every assignment of markup throw. The blob: URLs
// are previews, which the page makes from bytes with a type of its choosing.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src 'self' blob:; media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the console's files, and passes other requests on.
type Handler struct {
	edge.Handler
	files map[string]func() (file, error) // by path; each is built when first asked for
}

// New returns the console in front of the admin port's other handlers.
func New(next edge.Handler) *Handler {
	once := func(build func(string) ([]byte, error), name, contentType string) func() (file, error) {
		return sync.OnceValues(func() (file, error) {
			content, err := build(name)
			return newFile(contentType, content), err
		})
	}
	return &Handler{Handler: next, files: map[string]func() (file, error){
		"/":                 once(sources.ReadFile, "app/index.html", "text/html; charset=utf-8"),
		"/console/icon.svg": once(sources.ReadFile, "app/icon.svg", "image/svg+xml"),
		"/console/main.js":  once(compile, "app/main.ts", "text/javascript; charset=utf-8"),
		"/console/main.css": once(compile, "app/main.css", "text/css; charset=utf-8"),
	}}
}

// Begin answers a GET or HEAD of one of the console's files. A signed request
// is an S3 client's at the wrong port, and the next handler tells it so.
func (h *Handler) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	open, ok := h.files[r.Path]
	if !ok || r.Method != http.MethodGet && r.Method != http.MethodHead || signed(r) {
		return h.Handler.Begin(ctx, r)
	}
	f, err := open()
	if err != nil {
		return nil, h.Refuse(http.StatusInternalServerError, "InternalError", err.Error())
	}
	return nil, f.respond(r)
}

func signed(r *web.Request) bool {
	return strings.HasPrefix(r.Header.Get("authorization"), "AWS")
}
