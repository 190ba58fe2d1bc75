package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/js"
)

func (s *Scope) structuredClone(call js.Call) goja.Value {
	s.Need(call, 1)
	return s.clone(call.Argument(0), s.Option(call.Argument(1), "transfer"))
}

func (s *Scope) clone(value, transfer goja.Value) goja.Value {
	return clone.Value(s.Realm, clone.Platform{
		Copy:    s.copyNative,
		Refusal: func(message string) *goja.Object { return s.Events.Exception("DataCloneError", "%s", message) },
	}, value, transfer)
}

func (s *Scope) copyNative(object *goja.Object) *goja.Object {
	if h := js.As[headers](s.Realm, object); h != nil {
		return s.headers().Wrap(&headers{fields: h.snapshot()})
	}
	switch b := js.As[blob](s.Realm, object); {
	case b == nil:
		return nil
	case b.isFile:
		return s.files().Wrap(b)
	default:
		return s.blobs().Wrap(b)
	}
}
