package wire

import (
	"fmt"
	"net/url"
)

// Plain returns a request that needs no signature. An empty token is not sent.
func Plain(method string, address *url.URL, token string, body []byte) Request {
	head := fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\n", method, address.RequestURI(), address.Host)
	if token != "" {
		head = fmt.Appendf(head, "Authorization: Bearer %s\r\n", token)
	}
	if body != nil {
		head = fmt.Appendf(head, "Content-Length: %d\r\n", len(body))
	}
	return Request{head: append(head, "\r\n"...), body: body}
}

// Wanting returns a request that fails unless the response carries want.
func (r *Request) Wanting(want Digest) Request {
	return Request{head: r.head, body: r.body, want: &want}
}
