package admin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/gateway/internal/signin"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	jsonType  = "application/json"
	bytesType = "application/octet-stream"
	csvType   = "text/csv; charset=utf-8"
)

func reply(status int, result any) *web.Response {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // so that a link can be copied from curl's output
	if err := encoder.Encode(result); err != nil {
		return errorResponse(refuse(http.StatusInternalServerError, "encode the answer: %v", err))
	}
	return inert(web.NewResponse(status, jsonType, body.Bytes()), jsonType)
}

// replyLines answers with lines of JSON as write makes them, and then calls done.
func replyLines(done func(), write func(io.Writer) error) *web.Response {
	lines, out := io.Pipe()
	go func() {
		defer done()
		out.CloseWithError(write(out))
	}()
	response := inert(&web.Response{Status: http.StatusOK, Body: lines, Length: web.UnknownLength}, "application/x-ndjson")
	response.Header.Add("x-accel-buffering", "no") // for nginx
	return response
}

// inert gives a response headers under which a browser runs none of it. Of those
// that a writer or a script chose, it keeps only the ones that place the bytes.
func inert(response *web.Response, contentType string) *web.Response {
	response.Header = slices.DeleteFunc(response.Header, func(f web.Field) bool {
		return f.Name != "etag" && f.Name != "last-modified" && f.Name != "content-range" && f.Name != "accept-ranges"
	})
	response.Header.Add("content-type", contentType)
	response.Header.Add("cache-control", "no-store")
	response.Header.Add("x-content-type-options", "nosniff")
	response.Header.Add("content-security-policy", "sandbox; default-src 'none'")
	return response
}

func refuse(status int, format string, args ...any) *adminapi.Error {
	return &adminapi.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

func errorResponse(e *adminapi.Error) *web.Response {
	response := reply(e.Status, e)
	if e.Status == http.StatusUnauthorized {
		response.Header.Add("www-authenticate", "Bearer")
	}
	return response
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*adminapi.Error](err); ok {
		return refusal.Status
	}
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch {
	case is(blobstore.ErrUnknown, blobstore.ErrCorrupt): // whatever else they wrap
		return http.StatusInternalServerError
	case is(blobstore.ErrBucketExists, blobstore.ErrBucketNotEmpty, blobstore.ErrBucketState, blobstore.ErrTooManyBuckets,
		drive.ErrRefused, cluster.ErrRefused):
		return http.StatusConflict
	case is(cluster.ErrNoSuchNode):
		return http.StatusNotFound
	case is(blobstore.ErrBucketName, blobstore.ErrConfigTooLarge):
		return http.StatusBadRequest
	}
	return pipeline.Status(err)
}

// failure answers with an error in full, but for a script's exception, which
// may quote what the script keeps secret, and the database's whereabouts, which
// a caller would get whose key could not be checked.
func (a *API) failure(r *web.Request, err error) *web.Response {
	if limit, ok := errors.AsType[*signin.LimitError](err); ok {
		response := errorResponse(refuse(http.StatusTooManyRequests, "%v", limit))
		response.Header.Add("retry-after", limit.RetryAfter())
		return response
	}
	refusal := &adminapi.Error{Status: statusOf(err), Message: err.Error()}
	if refusal.Status >= http.StatusInternalServerError {
		a.Log.Error("admin request failed", "request_id", r.ID, "method", r.Method, "path", r.Path, "error", err)
	}
	if errors.Is(err, invoke.ErrFailed) {
		refusal.Message = "the bucket's script failed; the server's log has the cause"
	}
	if errors.Is(err, kvstore.ErrUnavailable) && refusal.Status == http.StatusServiceUnavailable {
		refusal.Message = kvstore.ErrUnavailable.Error() + "; the server's log has the cause"
	}
	return errorResponse(refusal)
}
