package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

func reply(status int, result any) *web.Response {
	body, err := json.Marshal(result)
	if err != nil {
		return errorResponse(refuse(http.StatusInternalServerError, "encode the answer: %v", err))
	}
	response := web.NewResponse(status, "application/json", append(body, '\n'))
	response.Header.Add("cache-control", "no-store")
	response.Header.Add("x-content-type-options", "nosniff")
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

// failure answers with an error in full: its reader is the operator.
func (a *API) failure(r *web.Request, err error) *web.Response {
	status := pipeline.Status(err)
	if refusal, ok := errors.AsType[*adminapi.Error](err); ok {
		status = refusal.Status
	}
	if status >= http.StatusInternalServerError {
		a.Log.Error("admin request failed", "method", r.Method, "path", r.Path, "error", err)
	}
	return errorResponse(&adminapi.Error{Status: status, Message: err.Error()})
}
