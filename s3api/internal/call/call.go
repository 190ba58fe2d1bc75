// Package call is what the handlers of all operations share: an admitted
// request, and the ways to read its arguments and its body.
package call

import (
	"log/slog"
	"math"
	"net/http"
	"strconv"

	"golang.org/x/net/http/httpguts"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/payload"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

const (
	// MaxPage is the most keys, parts or uploads in one answer.
	MaxPage = 1000

	// StorageClass is the class of every object.
	StorageClass = "STANDARD"
)

// Call is one request, routed, authenticated and authorized.
type Call struct {
	*web.Request

	Bucket, Key string // decoded; either may be empty
	Params      uri.Query
	Caller      access.Caller
	Proof       sigv4.Proof
	Session     *pipeline.Session
	Targets     notify.Vetter // or nil

	ID  string // ties an answer to the log
	Log *slog.Logger

	// Payload is the body of an upload. ExpectUpload sets it.
	Payload *payload.Payload
}

// Count returns a query parameter that must be a whole number, or fallback if
// it is absent or empty.
func (c *Call) Count(name string, fallback int) (int, error) {
	return ParseCount(name, c.Params.Get(name), fallback)
}

// ParseCount is Count for an argument that is not in the query.
func ParseCount(name, text string, fallback int) (int, error) {
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > math.MaxInt32 {
		return 0, s3err.Argument(name, text, name+" must be a whole number from 0 to 2147483647.")
	}
	return n, nil
}

// PartNumber returns the parameter partNumber, which must be there.
func (c *Call) PartNumber() (int, error) {
	text := c.Params.Get("partNumber")
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > blobstore.MaxParts {
		return 0, s3err.Argument("partNumber", text, "A part number must be from 1 to "+strconv.Itoa(blobstore.MaxParts)+".")
	}
	return number, nil
}

// CheckVersion refuses an id, given as the argument name, that no version could have.
func CheckVersion(name, id string) error {
	if id != "" && blobstore.CheckVersion(id) != nil {
		return s3err.Argument(name, id, "The version id is not valid.")
	}
	return nil
}

// OK returns a 200 without a body.
func OK(header ...web.Field) *web.Response {
	return &web.Response{Status: http.StatusOK, Header: header}
}

// NoContent returns a 204.
func NoContent() *web.Response { return &web.Response{Status: http.StatusNoContent} }

// CheckKey refuses a key that is too long to exist.
func CheckKey(key string) error {
	if len(key) > blobstore.MaxKeyBytes {
		return s3err.New(s3err.KeyTooLongError, "A key can have %d bytes at most.", blobstore.MaxKeyBytes).
			With("Size", strconv.Itoa(len(key))).
			With("MaxSizeAllowed", strconv.Itoa(blobstore.MaxKeyBytes))
	}
	return nil
}

// CheckHeaderValue refuses a query parameter whose value no header can carry.
func CheckHeaderValue(p uri.Param) error {
	if !httpguts.ValidHeaderFieldValue(p.Value) {
		return s3err.Argument(p.Name, p.Value, "A header's value cannot hold a control character.")
	}
	return nil
}
