package peer

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
)

// MaxMessageBytes bounds a call's request and its reply. More needs a stream.
const MaxMessageBytes = 64 << 20

// Answerer answers a call. Its context ends when the caller gives up.
type Answerer func(ctx context.Context, request []byte) (reply []byte, err error)

// Lender is an Answerer whose reply is borrowed. Unless it fails, release is
// called once the reply has been sent or given up.
type Lender func(ctx context.Context, request []byte) (reply []byte, release func(), err error)

// RemoteError is the text of an error that an Answerer returned.
type RemoteError struct {
	Node, Reason string
}

func (e *RemoteError) Error() string { return "node " + e.Node + ": " + e.Reason }

// Answer serves calls to name. Its stop cancels those under way, and waits for them.
func (e *Endpoint) Answer(name string, answer Answerer) (stop func()) {
	return e.Lend(name, func(ctx context.Context, request []byte) ([]byte, func(), error) {
		reply, err := answer(ctx, request)
		return reply, func() {}, err
	})
}

// Lend is Answer for a Lender.
func (e *Endpoint) Lend(name string, lend Lender) (stop func()) {
	return e.register(callPath+name, &service{lend: lend, serve: lend.serve})
}

func (l Lender) serve(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	var release func()
	message, err := readMessage(r.Body, r.ContentLength, nil)
	if err == nil {
		message, release, err = l(ctx, message)
	}
	if err == nil {
		defer release()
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
	return e.CallInto(ctx, to, name, request, nil)
}

// CallInto is Call, and puts the reply in room if it fits.
func (e *Endpoint) CallInto(ctx context.Context, to Target, name string, request, room []byte) ([]byte, error) {
	if err := checkSize(int64(len(request))); err != nil {
		return nil, err
	}
	if to.ID == e.id {
		return e.callSelf(ctx, callPath+name, request, room)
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
	reply, err := readMessage(response.Body, response.ContentLength, room)
	if err != nil {
		return nil, lost(to.ID, err)
	}
	return reply, nil
}

func (e *Endpoint) callSelf(ctx context.Context, path string, request, room []byte) (reply []byte, err error) {
	var release func()
	if !e.enter(ctx, path, func(ctx context.Context, s *service) { reply, release, err = s.lend(ctx, request) }) {
		return nil, fmt.Errorf("%w: %s: %s", ErrUnreachable, e.id, notServing(path))
	}
	if err != nil {
		return nil, &RemoteError{Node: e.id, Reason: err.Error()}
	}
	defer release()
	return append(room[:0], reply...), nil
}

func readMessage(r io.Reader, size int64, room []byte) ([]byte, error) {
	if err := checkSize(size); err != nil {
		return nil, err
	}
	message := slices.Grow(room[:0], int(size))[:size]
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
