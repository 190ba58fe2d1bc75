package binding

import (
	"net/http"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

type (
	cacheStorage struct{ main *goja.Object }
	cache        struct{ name *string } // nil for caches.default
)

// installCaches defines the Cache API, a binding that every script has.
func (a *api) installCaches() {
	caches := js.Global(a.Realm, "Cache", a.cacheClass)
	storage := js.Global(a.Realm, "CacheStorage", func(name string) *js.Class[cacheStorage] { return a.storageClass(name, caches()) })
	a.Lazy("caches", func() goja.Value { return storage().Wrap(&cacheStorage{caches().Wrap(&cache{})}) })
}

func (a *api) storageClass(name string, caches *js.Class[cache]) *js.Class[cacheStorage] {
	c := js.NewClass[cacheStorage](a.Realm, name, nil)
	c.Getter("default", func(s *cacheStorage) any { return s.main })
	method(a, c, "open", func(_ *cacheStorage, call js.Call, settle js.Settle) {
		name := a.Text(call, 0)
		if len(name) > limits.CacheNameBytes {
			panic(a.NewTypeError("the name of a cache can be at most %d bytes", limits.CacheNameBytes))
		}
		settle(func() goja.Value { return caches.Wrap(&cache{&name}) })
	})
	unsupported(a, c, name, "match", "has", "delete", "keys")
	return c
}

func (a *api) cacheClass(name string) *js.Class[cache] {
	c := js.NewClass[cache](a.Realm, name, nil)
	method(a, c, "put", a.cachePut)
	method(a, c, "match", a.cacheMatch)
	method(a, c, "delete", a.cacheDelete)
	unsupported(a, c, name, "add", "addAll", "matchAll", "keys")
	return c
}

// unsupported defines the standard's methods that Cloudflare lacks too.
func unsupported[T any](a *api, c *js.Class[T], class string, names ...string) {
	for _, name := range names {
		c.Action(name, func(*T, js.Call) { panic(a.NewError("Error", "%s.%s() is not implemented", class, name)) })
	}
}

// cacheArgs reads a method's first argument. get is false if it cannot name an entry.
func (a *api) cacheArgs(c *cache, call js.Call, options goja.Value) (args wire.CacheArgs, get bool) {
	a.Need(call, 1)
	head := a.RequestHead(call.Argument(0))
	a.Must(head.Check())
	if !strings.HasPrefix(head.URL, "http://") && !strings.HasPrefix(head.URL, "https://") {
		panic(a.NewTypeError("Invalid URL: the key of a cache entry must be an http or https URL, not %.100q", head.URL))
	}
	args.URL, _, _ = strings.Cut(head.URL, "#")
	if args.Header = head.Header; c.name != nil {
		args.Cache, args.Named = *c.name, true
	}
	for _, name := range [...]string{"ignoreSearch", "ignoreVary"} {
		if value := a.option(options, name); value != nil && value.ToBoolean() {
			panic(a.NewError("Error", "the option %s is not implemented", name))
		}
	}
	ignore := a.option(options, "ignoreMethod")
	return args, head.Method == http.MethodGet || ignore != nil && ignore.ToBoolean()
}

func (a *api) cachePut(c *cache, call js.Call, settle js.Settle) {
	args, get := a.cacheArgs(c, call, goja.Undefined())
	head := a.ResponseHead(call.Argument(1))
	switch {
	case head == nil:
		panic(a.NewTypeError("cache.put takes a Response"))
	case !get:
		panic(a.NewTypeError("Cannot cache response to non-GET request."))
	case head.Status == http.StatusSwitchingProtocols:
		panic(a.NewTypeError("Cannot cache a WebSocket (status 101)."))
	case head.Status == http.StatusPartialContent:
		panic(a.NewTypeError("Cannot cache response to a range request (206 Partial Content)."))
	case strings.Contains(head.Header.Get("vary"), "*"):
		panic(a.NewTypeError("Cannot cache response with 'Vary: *' header."))
	}
	a.Must(head.Check())
	args.CacheHead, args.Encoded = wire.CacheHead{Status: head.Status, StatusText: head.StatusText, Header: head.Header}, head.Encoded
	tell(a, request{wire.CacheBinding, wire.CachePut, args, a.TakeBody(call.Argument(1))}, settle)
}

func (a *api) cacheMatch(c *cache, call js.Call, settle js.Settle) {
	args, get := a.cacheArgs(c, call, call.Argument(1))
	if !get {
		settle(goja.Undefined)
		return
	}
	ask(a, request{binding: wire.CacheBinding, method: wire.CacheMatch, args: args}, settle, func(h *wire.CacheHead, body loop.Source) goja.Value {
		if h == nil {
			return goja.Undefined()
		}
		return a.Received(&wire.Response{Status: h.Status, StatusText: h.StatusText, Header: h.Header}, body)
	})
}

func (a *api) cacheDelete(c *cache, call js.Call, settle js.Settle) {
	args, get := a.cacheArgs(c, call, call.Argument(1))
	if !get {
		settle(func() goja.Value { return a.ToValue(false) })
		return
	}
	ask(a, request{binding: wire.CacheBinding, method: wire.CacheDelete, args: args}, settle, func(found bool, _ loop.Source) goja.Value {
		return a.ToValue(found)
	})
}
