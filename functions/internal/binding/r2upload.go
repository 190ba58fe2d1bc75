package binding

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const maxParts = 10_000

// upload names a multipart upload, which need not exist.
type upload struct{ binding, key, id string }

func (a *api) newUpload(b *bucket, key, id string) goja.Value {
	return a.freeze(a.uploads().Wrap(&upload{b.binding, key, id}), field{"key", key}, field{"uploadId", id})
}

func (a *api) uploadClass() *js.Class[upload] {
	c := js.NewClass[upload](a.Realm, "R2MultipartUpload", nil)
	method(a, c, "uploadPart", func(u *upload, call js.Call, settle js.Settle) {
		args := wire.R2Upload{Key: u.key, ID: u.id, Number: a.partNumber(call.Argument(0)), CustomerKey: a.customerKey(call.Argument(2))}
		r := request{u.binding, wire.R2UploadPart, args, a.measuredSource(call.Argument(1))}
		ask(a, r, settle, func(part wire.R2Part, _ loop.Source) goja.Value {
			return a.record(field{"partNumber", part.Number}, field{"etag", part.ETag})
		})
	})
	method(a, c, "complete", func(u *upload, call js.Call, settle js.Settle) {
		args := wire.R2Upload{Key: u.key, ID: u.id, Parts: a.parts(call.Argument(0))}
		ask(a, request{binding: u.binding, method: wire.R2Complete, args: args}, settle, a.newObject)
	})
	method(a, c, "abort", func(u *upload, _ js.Call, settle js.Settle) {
		tell(a, request{binding: u.binding, method: wire.R2Abort, args: wire.R2Upload{Key: u.key, ID: u.id}}, settle)
	})
	return c
}

func (a *api) parts(list goja.Value) []wire.R2Part {
	items, ok := a.items(list, maxParts, "parts")
	if !ok {
		panic(a.NewTypeError("complete takes an array of the parts that uploadPart returned"))
	}
	parts := make([]wire.R2Part, len(items))
	for i, item := range items {
		parts[i] = wire.R2Part{Number: a.partNumber(a.option(item, "partNumber")), ETag: a.textOption(item, "etag")}
	}
	return parts
}

func (a *api) partNumber(value goja.Value) int {
	if value != nil {
		if n := value.ToInteger(); n >= 1 && n <= maxParts {
			return int(n)
		}
	}
	panic(a.NewTypeError("a part's number must be from 1 to %d", maxParts))
}
