package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/functions/internal/host"
)

var errValue = errors.New("the value cannot be read")

// value is the body of a write. It marks its failures, so that a broken stream
// or a client's wrong checksum is not taken for a fault of the store.
type value struct{ body io.Reader }

func valueOf(op host.Operation) value { return value{cmp.Or(op.Body, io.Reader(http.NoBody))} }

func (v value) Read(p []byte) (int, error) {
	n, err := v.body.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure, not an end
		err = fmt.Errorf("%w: %w", errValue, err)
	}
	return n, err
}
