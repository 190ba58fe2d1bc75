package d1

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

const maxReasonBytes = 4 << 10

func request(path string, body io.ReadCloser, length int64) *web.Request {
	return &web.Request{Method: http.MethodPost, Scheme: "http", Host: "d1", Path: path, Body: body, Length: length}
}

func jsonRequest(path string, value any) (*web.Request, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // what fitted the limit must still fit
	err := encoder.Encode(value)
	return request(path, web.NewBuffer(body.Bytes()), int64(body.Len())), err
}

// call sends r to a database's object, and returns an answer that is no refusal.
func (s *Store) call(ctx context.Context, db Database, cpu time.Duration, r *web.Request) (*web.Response, error) {
	response, err := s.cfg.Fetch(ctx, db.Namespace, cpu, r)
	fault, _ := errors.AsType[*wire.Fault](err)
	switch {
	case fault != nil && fault.Overloaded:
		return nil, fmt.Errorf("%w: %w", ErrBusy, err)
	case err != nil:
		return nil, interrupted(err)
	case response.Body == nil:
		return nil, interrupted(errors.New("its answer is empty"))
	case response.Status == http.StatusOK:
		return response, nil
	}
	defer response.Body.Close()
	if response.Status == http.StatusForbidden {
		return nil, errReadOnly
	}
	reason, err := io.ReadAll(io.LimitReader(response.Body, maxReasonBytes))
	if err != nil {
		return nil, interrupted(err)
	}
	return nil, sqlError(reason)
}

func interrupted(cause error) error {
	return fmt.Errorf("%w: %v", ErrInterrupted, cause) //nolint:errorlint // it must not pass for the failure of a user's script
}

func readAnswer(response *web.Response, failure error) (json.RawMessage, error) {
	if failure != nil {
		return nil, failure
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, 2*limits.ResultBytes))
	if err != nil {
		return nil, interrupted(err)
	}
	return answer, nil
}
