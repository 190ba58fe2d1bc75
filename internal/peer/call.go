package peer

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
)

// MaxMessageBytes bounds a call's request and its reply. More needs a stream.
const MaxMessageBytes = 64 << 20

// Answerer answers a call. Its context ends when the caller gives up.
type Answerer func(ctx context.Context, request []byte) (reply []byte, err error)

// RemoteError is the text of an error that an Answerer returned.
type RemoteError struct {
	Node, Reason string
}

func (e *RemoteError) Error() string { return "node " + e.Node + ": " + e.Reason }

// Answer serves calls to name. Its stop cancels those under way, and waits for them.
func (e *Endpoint) Answer(name string, answer Answerer) (stop func()) {
	return e.register(callPath+name, &service{answer: answer, serve: answer.serve})
}

func (a Answerer) serve(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	message, err := readMessage(r.Body, r.ContentLength)
	if err == nil {
		message, err = a(ctx, message)
	}
	if err == nil {
		err = checkSize(int64(len(message)))
	}
	if err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header()["Content-Length"] = []string{strconv.Itoa(len(message))}
	_, _ = w.Write(message) // the caller sees that it is short
}

// Call sends request to a service and returns its reply, in one round trip.
// After an error the request's bytes may still be read, so they must not change.
func (e *Endpoint) Call(ctx context.Context, to Target, name string, request []byte) ([]byte, error) {
	if err := checkSize(int64(len(request))); err != nil {
		return nil, err
	}
	if to.ID == e.id {
		return e.callSelf(ctx, callPath+name, request)
	}
	conn, err := e.connect(ctx, to)
	if err != nil {
		return nil, err
	}
	var body io.ReadCloser
	if len(request) > 0 {
		body = io.NopCloser(bytes.NewReader(request))
	}
	response, err := send(ctx, conn, to, callPath+name, body, int64(len(request)))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := refusal(response, to.ID); err != nil {
		return nil, err
	}
	reply, err := readMessage(response.Body, response.ContentLength)
	if err != nil {
		return nil, lost(to.ID, err)
	}
	return reply, nil
}

func (e *Endpoint) callSelf(ctx context.Context, path string, request []byte) (reply []byte, err error) {
	if !e.enter(ctx, path, func(ctx context.Context, s *service) { reply, err = s.answer(ctx, request) }) {
		return nil, fmt.Errorf("%w: %s: %s", ErrUnreachable, e.id, notServing(path))
	}
	if err != nil {
		return nil, &RemoteError{Node: e.id, Reason: err.Error()}
	}
	return reply, nil
}

func readMessage(r io.Reader, size int64) ([]byte, error) {
	if err := checkSize(size); err != nil {
		return nil, err
	}
	message := make([]byte, size)
	if _, err := io.ReadFull(r, message); err != nil {
		return nil, err
	}
	// Closing a body before its end has arrived would reset the stream.
	_, err := io.Copy(io.Discard, r)
	return message, err
}

func checkSize(size int64) error {
	if size < 0 || size > MaxMessageBytes {
		return fmt.Errorf("a message between nodes holds at most %d bytes, not %d", MaxMessageBytes, size)
	}
	return nil
}
