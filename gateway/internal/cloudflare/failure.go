package cloudflare

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/gateway/internal/tail"
	"github.com/ledgestore/ledge/gateway/internal/websocket"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/hyperdrive"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/kvjson"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Codes that more than one route gives. Clients branch on codes, not on messages.
const (
	codeNoRoute        = 7000
	codeMethod         = 7001
	codeAuthentication = 10000
	codeInternal       = 10001
	codeMalformed      = 10012
	codeObjectName     = 10020
	codeInvalidScript  = 10021
	codeParameter      = 10029
	codePrecondition   = 10031
	codeExpiration     = 10033
	codeTooLarge       = 10100
)

// failure is an error as the envelope has it.
type failure struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func refuse(status, code int, format string, args ...any) *failure {
	return &failure{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (f *failure) Error() string { return f.Message }

func (f *failure) response() *web.Response {
	response := envelope{Errors: []*failure{f}}.response(f.status)
	if f.status == http.StatusUnauthorized {
		response.Header.Add("www-authenticate", "Bearer")
	}
	return response
}

// meaning is the code of an error, and its status if the layers below give it none.
type meaning struct {
	err          error
	code, status int
}

func meanings() []meaning {
	return []meaning{
		{access.ErrDenied, codeAuthentication, 0},

		{namespace.ErrNoKey, 10009, 0},
		{namespace.ErrNoNamespace, 10013, 0},
		{namespace.ErrExists, 10014, 0},
		{namespace.ErrTooMany, 10018, 0},
		{namespace.ErrTitle, 10019, 0},
		{namespace.ErrKey, 10030, 0},
		{namespace.ErrKeyTooLong, 10030, 0},
		{namespace.ErrValueTooLarge, 10024, 0},
		{namespace.ErrExpiration, codeExpiration, 0},
		{namespace.ErrTTL, 10034, 0},
		{namespace.ErrPrecondition, codePrecondition, 0},
		{kvjson.ErrMalformed, codeMalformed, http.StatusBadRequest},

		{blobstore.ErrBucketExists, 10004, http.StatusConflict},
		{blobstore.ErrBucketName, 10005, http.StatusBadRequest},
		{blobstore.ErrNoBucket, 10006, 0},
		{blobstore.ErrNoObject, 10007, 0},
		{blobstore.ErrBucketNotEmpty, 10008, http.StatusConflict},
		{blobstore.ErrTooManyBuckets, 10009, http.StatusBadRequest},
		{blobstore.ErrKey, codeObjectName, 0},
		{blobstore.ErrKeyTooLong, codeObjectName, 0},
		{pipeline.ErrPrecondition, codePrecondition, 0},

		{invoke.ErrNoScript, 10007, http.StatusNotFound},
		{invoke.ErrBusy, codeInternal, http.StatusServiceUnavailable},
		{functions.ErrInvalid, codeInvalidScript, http.StatusBadRequest},
		{functions.ErrNoSecret, 10056, http.StatusNotFound},
		{functions.ErrNoVersion, 100146, http.StatusNotFound},
		{functions.ErrTooManyTails, codeParameter, http.StatusTooManyRequests},
		{tail.ErrTooManySessions, codeParameter, http.StatusTooManyRequests},
		{tail.ErrNoSession, codeParameter, http.StatusNotFound},
		{hyperdrive.ErrNotFound, 2006, http.StatusNotFound},
		{hyperdrive.ErrInvalid, 2008, http.StatusBadRequest},
		{routes.ErrInvalid, 10022, http.StatusBadRequest},
		{routes.ErrConflict, 10020, http.StatusConflict},
		{websocket.ErrHandshake, codeMalformed, http.StatusBadRequest},

		{io.ErrUnexpectedEOF, codeMalformed, http.StatusBadRequest},
	}
}

func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return &failure{status: f.status, Code: f.Code, Message: err.Error()}
	}
	if refusal, ok := errors.AsType[*adminapi.Error](err); ok { // a Deployer's
		return &failure{status: refusal.Status, Code: codeInvalidScript, Message: err.Error()}
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, codeTooLarge, "%v: %d bytes is the limit", err, tooLarge.Limit)
	}
	if errors.Is(err, invoke.ErrFailed) { // an exception may quote what the script keeps secret
		return refuse(http.StatusInternalServerError, codeInternal, "the bucket's script failed; the server's log has the cause")
	}
	f := &failure{status: kvgate.Status(err), Code: codeParameter, Message: err.Error()}
	if errors.Is(err, blobstore.ErrUnknown) || errors.Is(err, blobstore.ErrCorrupt) { // whatever else they wrap
		f.Code = codeInternal
		return f
	}
	if errors.Is(err, kvstore.ErrUnavailable) { // its cause names the database, and the caller may be anyone
		return refuse(http.StatusServiceUnavailable, codeInternal, "%v; the server's log has the cause", kvstore.ErrUnavailable)
	}
	if f.status == http.StatusInternalServerError {
		f.status = pipeline.Status(err)
	}
	for _, m := range append(meanings(), databaseMeanings()...) {
		if errors.Is(err, m.err) {
			if f.Code = m.code; m.status != 0 {
				f.status = m.status
			}
			return f
		}
	}
	switch {
	case f.status >= http.StatusInternalServerError:
		f.Code = codeInternal
	case f.status == http.StatusRequestEntityTooLarge:
		f.Code = codeTooLarge
	}
	return f
}
