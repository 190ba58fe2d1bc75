package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// TakeWriter locks a WritableStream for good and returns its writer, or nil for any other value.
func TakeWriter(r *js.Realm, value goja.Value) *goja.Object {
	w := js.As[writable](r, value)
	if w == nil {
		return nil
	}
	return w.api.writers().Wrap(w.lock())
}
