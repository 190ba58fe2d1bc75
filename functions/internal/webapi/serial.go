package webapi

import (
	"net/http"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

// Flatten spends a Headers, a Blob, a Request, a Response or a ReadableStream, so that
// Revive can make its like in another isolate. head has only plain values, and
// is nil for any other object. body is nil if there is none.
func (s *Scope) Flatten(object *goja.Object) (head *goja.Object, body loop.Source) {
	head = s.NewObject()
	set := func(name string, value any) { js.Check(head.Set(name, value)) }
	if h := js.As[headers](s.Realm, object); h != nil {
		set("class", "Headers")
		set("headers", s.headerPairs(h))
		return head, nil
	}
	if b := js.As[blob](s.Realm, object); b != nil && !b.isFile {
		set("class", "Blob")
		set("parts", s.NewArray(s.NewBuffer(append([]byte{}, b.data...))))
		set("type", b.mediaType)
		return head, nil
	}
	if stream := js.As[streams.Readable](s.Realm, object); stream != nil {
		set("class", "ReadableStream")
		return head, stream.TakeText()
	}
	if r := js.As[request](s.Realm, object); r != nil {
		set("class", "Request")
		set("method", r.method)
		set("url", r.url)
		set("redirect", r.redirect)
		if r.cache != "" {
			set("cache", r.cache)
		}
	} else if r := js.As[response](s.Realm, object); r != nil && r.status >= http.StatusOK {
		set("class", "Response")
		set("status", r.status)
		set("statusText", r.statusText)
		set("url", r.url)
		set("manual", r.manual)
	} else {
		return nil, nil
	}
	m := s.messageOf(object)
	set("headers", s.headerPairs(m.headers))
	set("cfJSON", string(s.copyCF(m.cf).json))
	return head, s.take(m.body)
}

func (s *Scope) headerPairs(h *headers) *goja.Object {
	pairs := make([]any, len(h.fields))
	for i, f := range h.fields {
		pairs[i] = s.NewStrings(f.Name, f.Value)
	}
	return s.NewArray(pairs...)
}

// Revive undoes Flatten. It checks head as a constructor checks its arguments.
func (s *Scope) Revive(head *goja.Object, body loop.Source) *goja.Object {
	text := func(name string) string { return s.Member(head, name).String() }
	fill := func(m *message) { m.body, m.cf = newBody(body), properties{json: []byte(text("cfJSON"))} }
	switch class := text("class"); {
	case class == "Headers":
		return s.headers().Wrap(s.newHeaders(head.Get("headers")))
	case class == "Blob":
		return s.blobs().Wrap(s.newBlob(s.Member(head, "parts"), head))
	case class == "ReadableStream" && body != nil:
		return s.NewStream(body).ToObject(s.Runtime)
	case class == "Request":
		r := s.newRequest(js.Call{Arguments: []goja.Value{s.Member(head, "url"), head}})
		fill(&r.message)
		return s.requests().Wrap(r)
	case class == "Response":
		r := s.newResponse(head)
		r.url, r.manual = text("url"), s.Flag(head, "manual")
		fill(&r.message)
		return s.responses().Wrap(r)
	default:
		panic(s.NewTypeError("a serialized %.40s cannot be read", class))
	}
}
