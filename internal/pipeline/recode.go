package pipeline

import (
	"io"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// StoredBody returns the object whose bytes a response from Get carries, or nil
// if it has no body, only a range of one, or one that a script made.
func StoredBody(response *web.Response) *blobstore.Object {
	if e, ok := response.Body.(*egress); ok {
		if stored, ok := wholeObject(e.body); ok {
			return stored.Object
		}
	}
	return nil
}

// Recode replaces the body of a response from Get, if it has one, with what
// recode makes of it. Only the new bytes count as egress, since only they leave.
func Recode(response *web.Response, recode func(io.Reader) ([]byte, error)) error {
	e, ok := response.Body.(*egress)
	if !ok {
		return nil
	}
	data, err := recode(e.body)
	if err != nil {
		return err
	}
	_ = e.body.Close() // it was only read from
	e.body, response.Length = web.NewBuffer(data), int64(len(data))
	return nil
}
