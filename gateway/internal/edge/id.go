package edge

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"

	"github.com/ledgestore/ledge/internal/web"
)

const (
	idHeader = "x-request-id" // unless the handler has set its own
	idChars  = 16
)

// appendID appends a new request id. A client's own is never adopted, or it
// could make its requests pass for another's in the logs.
func appendID(dst []byte) []byte {
	var id [idChars / 2]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64())
	return hex.AppendEncode(dst, id[:])
}

// requestID stands in an empty request for one that could not be read.
func (c *conn) requestID() string {
	if c.request == nil {
		c.request = &web.Request{ID: string(appendID(nil)), Scheme: c.scheme, Client: c.client}
	}
	return c.request.ID
}

// refuse words an error of the server's own, with its id where S3's SDKs look for it.
func (c *conn) refuse(status int, code, message string) *web.Response {
	response := c.server.Handler.Refuse(status, code, message)
	response.Header.Set("x-amz-request-id", c.requestID())
	return response
}
