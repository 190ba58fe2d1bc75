package peer

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
)

// A request's path is one of these and a service's name. Its host is the id of the node.
const (
	callPath   = "/1/call/"
	streamPath = "/1/stream/"
)

const maxReasonBytes = 4096

type service struct {
	serve   func(context.Context, http.ResponseWriter, *http.Request)
	lend    Lender // of a call
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

func (s *service) stop() {
	s.end()
	s.running.Wait()
}

func (e *Endpoint) register(path string, s *service) (stop func()) {
	s.life, s.end = context.WithCancel(e.life)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.services[path] = s
	return func() {
		e.mu.Lock()
		if e.services[path] == s {
			delete(e.services, path)
		}
		e.mu.Unlock()
		s.stop()
	}
}

// enter runs fn for the service at path, if there is one, under a context that
// also ends when the service stops.
func (e *Endpoint) enter(ctx context.Context, path string, fn func(context.Context, *service)) bool {
	e.mu.RLock()
	s := e.services[path]
	if s != nil {
		s.running.Add(1)
	}
	e.mu.RUnlock()
	if s == nil {
		return false
	}
	defer s.running.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	fn(ctx, s)
	return true
}

func (e *Endpoint) dispatch(w http.ResponseWriter, r *http.Request) {
	w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
	if r.Host != e.id {
		refuse(w, http.StatusMisdirectedRequest, "its address now belongs to "+e.id)
	} else if !e.enter(r.Context(), r.URL.Path, func(ctx context.Context, s *service) { s.serve(ctx, w, r) }) {
		refuse(w, http.StatusMisdirectedRequest, notServing(r.URL.Path))
	}
}

func notServing(path string) string { return "it is starting or stopping, and does not serve " + path }

func refuse(w http.ResponseWriter, status int, reason string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, reason) // if the caller has gone there is nobody to tell
}

// send returns the answer to a request whose length is size, or -1 if unknown.
func send(ctx context.Context, conn *http.ClientConn, to Target, path string, body io.ReadCloser, size int64) (*http.Response, error) {
	request := http.Request{
		Method:        http.MethodPost,
		URL:           &url.URL{Scheme: "https", Host: to.ID, Path: path},
		Header:        http.Header{"User-Agent": nil},
		Body:          body,
		ContentLength: size,
	}
	response, err := conn.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, lost(to.ID, err)
	}
	return response, nil
}

// refusal returns the error that a response stands for, if any.
func refusal(response *http.Response, id string) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	reason, err := io.ReadAll(io.LimitReader(response.Body, maxReasonBytes))
	switch {
	case response.StatusCode == http.StatusMisdirectedRequest:
		return fmt.Errorf("%w: %s: %s", ErrUnreachable, id, reason)
	case err != nil:
		return lost(id, err)
	}
	return &RemoteError{Node: id, Reason: string(reason)}
}

// lost never wraps io.EOF, which would pass a broken stream off as a finished one.
func lost(id string, cause error) error {
	if cause == io.EOF { //nolint:errorlint // only the bare value means the end
		cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("%w: %s: %w", ErrLost, id, cause)
}
