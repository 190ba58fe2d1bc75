package binding

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

type bucket struct{ binding string }

func (a *api) bucketClass() *js.Class[bucket] {
	c := js.NewClass[bucket](a.Realm, "R2Bucket", nil)
	method(a, c, "head", func(b *bucket, call js.Call, settle js.Settle) {
		ask(a, request{binding: b.binding, method: wire.R2Head, args: wire.R2Read{Key: a.Text(call, 0)}}, settle, a.newObject)
	})
	method(a, c, "get", a.r2Get)
	method(a, c, "put", a.r2Put)
	method(a, c, "list", a.r2List)
	method(a, c, "delete", func(b *bucket, call js.Call, settle js.Settle) {
		keys, _ := a.keys(call, limits.BulkDeleteKeys)
		tell(a, request{binding: b.binding, method: wire.R2Delete, args: keys}, settle)
	})
	method(a, c, "createMultipartUpload", func(b *bucket, call js.Call, settle js.Settle) {
		w := a.write(a.Text(call, 0), call.Argument(1))
		ask(a, request{binding: b.binding, method: wire.R2CreateUpload, args: w}, settle, func(id string, _ loop.Source) goja.Value {
			return a.newUpload(b, w.Key, id)
		})
	})
	c.Method("resumeMultipartUpload", func(b *bucket, call js.Call) goja.Value {
		return a.newUpload(b, a.Text(call, 0), a.Text(call, 1))
	})
	return c
}

func (a *api) r2Get(b *bucket, call js.Call, settle js.Settle) {
	options := call.Argument(1)
	read := wire.R2Read{
		Key: a.Text(call, 0), OnlyIf: a.condition(a.option(options, "onlyIf")),
		Range: a.byteRange(a.option(options, "range")), CustomerKey: a.customerKey(options),
	}
	ask(a, request{binding: b.binding, method: wire.R2Get, args: read}, settle, a.newObject)
}

func (a *api) r2Put(b *bucket, call js.Call, settle js.Settle) {
	options := call.Argument(2)
	w := a.write(a.Text(call, 0), options)
	w.OnlyIf = a.condition(a.option(options, "onlyIf"))
	w.Algorithm, w.Digest = a.digest(options)
	var body loop.Source
	if value := call.Argument(1); !js.IsNullish(value) {
		body = a.measuredSource(value)
	}
	ask(a, request{b.binding, wire.R2Put, w, body}, settle, a.newObject)
}

// measuredSource refuses, as Cloudflare does, a script's stream whose length is
// not known: one that ended early would be stored as if it were whole.
func (a *api) measuredSource(value goja.Value) loop.Source {
	source := a.source(value)
	if source.Length() < 0 && !loop.InServer(source) {
		source.Cancel()
		panic(a.NewTypeError("the stream must have a known length: use the body of a request, a response or an object, or a FixedLengthStream"))
	}
	return source
}

func (a *api) r2List(b *bucket, call js.Call, settle js.Settle) {
	options := call.Argument(0)
	listing := a.listing(options)
	listing.Delimiter, listing.StartAfter = a.textOption(options, "delimiter"), a.textOption(options, "startAfter")
	if include := a.option(options, "include"); include != nil {
		a.ForOf(include, func(item goja.Value) bool {
			switch name := item.String(); name {
			case "httpMetadata":
				listing.HTTP = true
			case "customMetadata":
				listing.Custom = true
			default:
				panic(a.NewError("RangeError", `include takes "httpMetadata" and "customMetadata", not %.40q`, name))
			}
			return true
		})
	}
	ask(a, request{binding: b.binding, method: wire.R2List, args: listing}, settle, func(page wire.R2Page, _ loop.Source) goja.Value {
		objects := make([]any, len(page.Objects))
		for i, o := range page.Objects {
			objects[i] = a.newObject(o, nil)
		}
		result := a.record(field{"objects", a.NewArray(objects...)}, field{"truncated", page.Cursor != ""})
		if page.Cursor != "" {
			a.Put(result, "cursor", page.Cursor)
		}
		a.Put(result, "delimitedPrefixes", a.NewStrings(page.Prefixes...))
		return result
	})
}
