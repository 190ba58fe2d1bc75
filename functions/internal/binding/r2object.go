package binding

import (
	"encoding/hex"
	"net/http"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// object is an R2Object, or with a body an R2ObjectBody.
type object struct {
	http map[string]string
	body *webapi.Body
}

// checksums holds an object's digests, by algorithm.
type checksums map[string][]byte

const expiresHeader = "expires" // the one member of httpMetadata that is a Date

type httpField struct{ member, header string }

func httpFields() [6]httpField {
	return [...]httpField{
		{"contentType", "content-type"}, {"contentLanguage", "content-language"},
		{"contentDisposition", "content-disposition"}, {"contentEncoding", "content-encoding"},
		{"cacheControl", "cache-control"}, {"cacheExpiry", expiresHeader},
	}
}

type algorithm struct {
	name  string
	bytes int
}

func algorithms() [5]algorithm {
	return [...]algorithm{{"md5", 16}, {"sha1", 20}, {"sha256", 32}, {"sha384", 48}, {"sha512", 64}}
}

func (a *api) headClass() *js.Class[object] { return a.objectClass("R2Object") }

func (a *api) bodyClass() *js.Class[object] {
	c := a.objectClass("R2ObjectBody")
	webapi.DefineBody(a.Scope, c, func(o *object) *webapi.Body { return o.body }, func(o *object) string { return o.http["content-type"] })
	return c
}

func (a *api) objectClass(name string) *js.Class[object] {
	c := js.NewClass[object](a.Realm, name, nil)
	c.Action("writeHttpMetadata", func(o *object, call js.Call) {
		if _, ok := a.HeaderFields(call.Argument(0)); !ok {
			panic(a.NewTypeError("writeHttpMetadata takes a Headers object"))
		}
		for _, f := range httpFields() {
			if value, ok := o.http[f.header]; ok {
				a.SetHeader(call.Argument(0), f.header, value)
			}
		}
	})
	return c
}

// newObject returns null for no object. Its facts are own properties, so that
// JSON.stringify shows them.
func (a *api) newObject(o *wire.R2Object, body loop.Source) goja.Value {
	if o == nil {
		return goja.Null()
	}
	class := a.heads
	if body != nil {
		class = a.bodies
	}
	span, keyDigest, custom := goja.Undefined(), goja.Undefined(), a.NewObject()
	if o.Range != nil {
		span = a.record(field{"offset", o.Range.Offset}, field{"length", o.Range.Length})
	}
	if o.CustomerKeyMD5 != "" {
		keyDigest = a.ToValue(o.CustomerKeyMD5)
	}
	for _, pair := range o.Custom {
		a.Put(custom, pair[0], pair[1])
	}
	return a.freeze(class().Wrap(&object{http: o.HTTP, body: a.NewBody(body)}),
		field{"key", o.Key}, field{"version", o.Version}, field{"size", o.Size},
		field{"etag", o.ETag}, field{"httpEtag", `"` + o.ETag + `"`}, field{"checksums", a.newChecksums(o.Checksums)},
		field{"uploaded", a.Construct(a.Get("Date"), a.ToValue(o.Uploaded))},
		field{"httpMetadata", a.newHTTPMetadata(o.HTTP)}, field{"customMetadata", custom},
		field{"range", span}, field{"storageClass", "Standard"}, field{"ssecKeyMd5", keyDigest},
	)
}

func (a *api) newHTTPMetadata(headers map[string]string) goja.Value {
	metadata := a.NewObject()
	for _, f := range httpFields() {
		switch value, ok := headers[f.header]; {
		case !ok:
		case f.header != expiresHeader:
			a.Put(metadata, f.member, value)
		default:
			if expiry, err := http.ParseTime(value); err == nil {
				a.Put(metadata, f.member, a.Construct(a.Get("Date"), a.ToValue(expiry.UnixMilli())))
			}
		}
	}
	return metadata
}

func (a *api) newChecksums(sums checksums) goja.Value {
	instance := a.checksums().Wrap(&sums)
	for _, alg := range algorithms() {
		if digest := sums[alg.name]; digest != nil {
			a.freeze(instance, field{alg.name, a.buffer(slices.Clone(digest))})
		}
	}
	return instance
}

func (a *api) checksumsClass() *js.Class[checksums] {
	c := js.NewClass[checksums](a.Realm, "R2Checksums", nil)
	c.Method("toJSON", func(sums *checksums, _ js.Call) goja.Value {
		texts := a.NewObject()
		for _, alg := range algorithms() {
			if digest := (*sums)[alg.name]; digest != nil {
				a.Put(texts, alg.name, hex.EncodeToString(digest))
			}
		}
		return texts
	})
	return c
}
