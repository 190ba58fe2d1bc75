// Package web holds the HTTP request and response that pass between ledge's
// layers, so that none of them depends on the server library.
package web

import (
	"context"
	"io"
	"net"
	"net/netip"
)

// UnknownLength is the length of a body that ends when its stream does.
const UnknownLength = -1

// Request is an HTTP request. It owns its strings, so they may be kept.
type Request struct {
	Method string
	Scheme string // "http" or "https"
	Host   string // as sent, with any port
	Path   string // as sent: not decoded, not cleaned
	Query  string // as sent, without the "?"
	Header Header // as sent, duplicates included
	Client netip.Addr

	// Confidential means that nobody could listen in on the last hop: it was
	// TLS, or came from this machine or from a trusted proxy.
	Confidential bool

	// Body is nil when there is none. A body that is cut short fails with
	// io.ErrUnexpectedEOF; it never ends in a clean io.EOF.
	Body   io.ReadCloser
	Length int64 // bytes in Body, or UnknownLength

	ID    string // ties the answer to the logs; "" unless a client sent the request
	Trace Trace
}

// URL returns the absolute URL of the request.
func (r *Request) URL() string {
	url := r.Scheme + "://" + r.Host + r.Path
	if r.Query != "" {
		url += "?" + r.Query
	}
	return url
}

// WantsWebSocket reports whether the request may be answered with a WebSocket.
func (r *Request) WantsWebSocket() bool { return r.Header.Lists("upgrade", "websocket") }

// Response is an HTTP response. Whoever receives one must close it.
type Response struct {
	Status int
	Reason string // "" for the status's usual phrase
	Header Header // without Content-Length, which comes from Length

	// Body is nil when there is none. Large bodies also implement io.WriterTo,
	// which a wrapper must forward to keep the send path fast. That of a
	// script's 101 is its WebSocket, a *wspipe.End, which must not be wrapped.
	Body   io.ReadCloser
	Length int64 // bytes in Body, or UnknownLength; for HEAD, what GET would send

	// Upgrade, with status 101, takes over the connection once the head has left.
	// The context ends with the connection, or when shutdown starts. It is never
	// called if the client is lost first, so what must be released belongs in
	// Body, which is closed at the end and not sent.
	Upgrade func(ctx context.Context, conn net.Conn)
}

// NewResponse returns a response whose body is already in memory.
func NewResponse(status int, contentType string, body []byte) *Response {
	return &Response{
		Status: status,
		Header: Header{{Name: "content-type", Value: contentType}},
		Body:   NewBuffer(body),
		Length: int64(len(body)),
	}
}

// Close releases the body, if there is one.
func (r *Response) Close() error {
	if r.Body == nil {
		return nil
	}
	return r.Body.Close()
}
