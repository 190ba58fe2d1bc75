package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// maxAnswerBytes bounds a script's answer to anything but a read, and its
// refusals. The largest page of a listing fits.
const maxAnswerBytes = 8 << 20

func (x *exchange) refusal(answer *web.Response) error {
	body, err := drain(answer)
	if err != nil {
		return err
	}
	done := x.fetched()
	refusal := &Refusal{Status: answer.Status, Header: answer.Header, Body: body}
	refusal.Missing = done.missing && answer.Status == http.StatusNotFound
	if done.failure != nil && Status(done.failure) == answer.Status && bytes.Equal(body, failureText(done.failure)) {
		refusal.Cause = done.failure
	}
	return refusal
}

// drain reads and closes a short answer.
func drain(answer *web.Response) ([]byte, error) {
	if answer.Body == nil {
		return nil, nil
	}
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswerBytes+1))
	if len(body) > maxAnswerBytes {
		err = fmt.Errorf("%w: only an object may be longer than %d bytes", invoke.ErrFailed, maxAnswerBytes)
	}
	return body, errors.Join(err, answer.Close())
}

// requireSuccess is for operations whose response the protocol writes itself,
// where nothing but success can be passed on.
func requireSuccess(answer *web.Response) error {
	if answer.Status < http.StatusMultipleChoices {
		return answer.Close()
	}
	return notAnObject(answer)
}

// notAnObject turns an answer that is no error, and no use, into a refusal. It
// is not passed on, since a client would take it for the operation's success.
func notAnObject(answer *web.Response) error {
	text := fmt.Sprintf("the bucket's script answered with status %d, which this operation cannot follow", answer.Status)
	refusal := &Refusal{
		Status: http.StatusForbidden, Body: []byte(text),
		Header: web.Header{{Name: "content-type", Value: plainText}},
	}
	return errors.Join(refusal, answer.Close())
}
