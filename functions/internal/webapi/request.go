package webapi

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

type request struct {
	message
	method, url, redirect string
	cache                 string         // "no-store", "no-cache", or "" if not set
	rawAnswer             bool           // encodeResponseBody is "manual"
	signal                *events.Signal // nil until one is given or asked for

	bucket *invoke.BucketEvent // nil unless the script is attached to a bucket
	ledge  goja.Value          // bucket, once a script has asked for it
}

func (s *Scope) requestClass(name string) *js.Class[request] {
	c := js.NewClass(s.Realm, name, s.newRequest)
	c.Getter("method", func(r *request) any { return r.method })
	c.Getter("url", func(r *request) any { return r.url })
	c.Getter("redirect", func(r *request) any { return r.redirect })
	c.Getter("integrity", func(*request) any { return "" })
	c.Getter("keepalive", func(*request) any { return false })
	c.Getter("cache", func(r *request) any {
		if r.cache == "" {
			return goja.Undefined()
		}
		return r.cache
	})
	c.Getter("signal", func(r *request) any {
		if r.signal == nil {
			r.signal = s.Events.NewSignal()
		}
		return r.signal.Object()
	})
	c.Getter("ledge", func(r *request) any {
		if r.ledge == nil {
			r.ledge = s.bucketEvent(r.bucket)
		}
		return r.ledge
	})
	c.Method("clone", func(r *request, _ js.Call) goja.Value {
		twin := *r
		twin.message = s.cloneMessage(&r.message)
		return c.Wrap(&twin)
	})
	defineMessage(s, c, func(r *request) *message { return &r.message })
	return c
}

func (s *Scope) bucketEvent(event *invoke.BucketEvent) goja.Value {
	if event == nil {
		return goja.Undefined()
	}
	object := s.NewObject()
	define := func(name string, value goja.Value) {
		js.Check(object.DefineDataProperty(name, value, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_TRUE))
	}
	define("bucket", s.ToValue(event.Bucket))
	define("key", s.ToValue(event.Key))
	define("operation", s.ToValue(event.Operation))
	if event.Caller == "" {
		define("caller", goja.Null())
	} else {
		define("caller", s.ToValue(event.Caller))
	}
	return object
}

// newRequest takes the arguments of both new Request() and fetch().
func (s *Scope) newRequest(call js.Call) *request {
	r := &request{method: "GET", redirect: "follow"}
	input, init := js.As[request](s.Realm, call.Argument(0)), call.Argument(1)
	if input != nil {
		*r = *input
		r.headers = &headers{fields: input.headers.snapshot()}
		r.cf = s.copyCF(input.cf)
	} else {
		r.url, r.headers = s.parseURL(s.Text(call, 0), goja.Undefined()).Href(false), &headers{}
	}
	s.applyRequestInit(r, init)

	if other := js.As[request](s.Realm, init); other != nil && other.body != nil && (r.method == "GET" || r.method == "HEAD") {
		r.body = nil // as below: a client may send a body with GET
		return r
	}
	body := s.Option(init, "body")
	switch {
	case body == nil && r.body == nil:
	case body != nil && goja.IsNull(body):
		r.body = nil
	case r.method != "GET" && r.method != "HEAD":
		if body != nil {
			s.setBody(&r.message, body)
		} else {
			r.body = newBody(s.take(r.body))
		}
	case body == nil && (r.method == input.method || r.body.isEmpty()):
		r.body = nil // a client may send a body with GET, and fetch(request) must still work
	default:
		panic(s.NewTypeError("Request with a GET or HEAD method cannot have a body."))
	}
	return r
}

func (s *Scope) applyRequestInit(r *request, init goja.Value) {
	if value := s.Option(init, "method"); value != nil {
		method := value.String()
		if !wire.IsToken(method) {
			panic(s.NewTypeError("Invalid HTTP method: %.100q", method))
		}
		r.method = strings.ToUpper(method)
	}
	if value := s.Option(init, "headers"); value != nil {
		r.headers = s.newHeaders(value)
	}
	r.redirect = s.choice(init, "redirect", r.redirect, "follow", "manual")
	r.cache = s.choice(init, "cache", r.cache, "no-store", "no-cache")
	if encoding := s.choice(init, "encodeResponseBody", "", "automatic", "manual"); encoding != "" {
		r.rawAnswer = encoding == "manual"
	}
	if value := s.Option(init, "integrity"); value != nil && value.String() != "" {
		panic(s.NewTypeError("integrity is not supported: it must be undefined or empty"))
	}
	s.applyCF(&r.message, init)
	if value := s.Option(init, "signal"); value != nil {
		if r.signal = nil; !goja.IsNull(value) {
			r.signal = s.Events.SignalOf(value)
		}
	}
	if other := js.As[request](s.Realm, init); other != nil {
		r.bucket, r.ledge, r.rawAnswer = other.bucket, other.ledge, other.rawAnswer
	}
}
