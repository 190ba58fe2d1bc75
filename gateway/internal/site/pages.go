package site

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// failure explains err to a visitor. A script's refusal goes out as it is.
func (s *Site) failure(bucket, key string, err error) *web.Response {
	if refusal, ok := errors.AsType[*pipeline.Refusal](err); ok {
		return refusal.Response()
	}
	if outside, ok := errors.AsType[*pipeline.RangeError](err); ok {
		response := page(http.StatusRequestedRangeNotSatisfiable, outside.Error())
		response.Header.Add("content-range", "bytes */"+strconv.FormatInt(outside.Size, 10))
		return response
	}
	status := pipeline.Status(err)
	switch {
	case missing(err):
		return page(http.StatusNotFound, "There is no page at /"+key+".")
	case errors.Is(err, blobstore.ErrNoBucket):
		return page(status, "There is no bucket called "+bucket+".")
	case errors.Is(err, access.ErrDenied):
		return page(status, "This page is not public.")
	case status < http.StatusInternalServerError:
		return page(status, err.Error())
	}
	s.pipeline.Log().Error("a page could not be served", "bucket", bucket, "key", key, "error", err)
	if errors.Is(err, invoke.ErrFailed) || errors.Is(err, invoke.ErrNoScript) {
		return page(status, "This site's script failed. The server's log has the details.")
	}
	return page(status, "The page could not be served. The server's log has the details.")
}

// page returns a minimal page that shows message as text.
func page(status int, message string) *web.Response {
	const layout = "<!doctype html>\n<title>%[1]d %[2]s</title>\n<h1>%[1]d %[2]s</h1>\n<p>%[3]s</p>\n"
	text := html.EscapeString(strings.ToValidUTF8(message, "\uFFFD"))
	response := web.NewResponse(status, htmlType, fmt.Appendf(nil, layout, status, http.StatusText(status), text))
	response.Header.Add("x-content-type-options", "nosniff")
	return response
}
