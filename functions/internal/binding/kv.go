package binding

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// minCacheSeconds is Cloudflare's.
const minCacheSeconds = 30

type namespace struct{ binding string }

func (a *api) namespaceClass() *js.Class[namespace] {
	c := js.NewClass[namespace](a.Realm, "KvNamespace", nil)
	method(a, c, "get", func(n *namespace, call js.Call, settle js.Settle) { a.kvGet(n, call, settle, false) })
	method(a, c, "getWithMetadata", func(n *namespace, call js.Call, settle js.Settle) { a.kvGet(n, call, settle, true) })
	method(a, c, "put", a.kvPut)
	method(a, c, "list", a.kvList)
	method(a, c, "delete", func(n *namespace, call js.Call, settle js.Settle) {
		tell(a, request{binding: n.binding, method: wire.KVDelete, args: wire.Keys{a.kvKey(a.Text(call, 0))}}, settle)
	})
	return c
}

// kvKey throws for the keys that are a TypeError on Cloudflare. The server checks the rest.
func (a *api) kvKey(key string) string {
	if key == "" || key == "." || key == ".." {
		panic(a.NewTypeError("%q cannot be the name of a key", key))
	}
	return key
}

func (a *api) kvGet(n *namespace, call js.Call, settle js.Settle, withMetadata bool) {
	keys, bulk := a.keys(call, limits.BulkReadKeys)
	as, cacheSeconds := a.readOptions(call.Argument(1))
	r := request{binding: n.binding, method: wire.KVGet, args: wire.KVRead{Keys: keys, CacheSeconds: cacheSeconds}}
	if bulk {
		a.kvGetMany(r, keys, as, settle, withMetadata)
		return
	}
	a.kvKey(keys[0])
	ask(a, r, settle, func(entries [1]*wire.KVEntry, body loop.Source) goja.Value {
		entry := cmp.Or(entries[0], &wire.KVEntry{})
		finish := func(value goja.Value) goja.Value {
			if !withMetadata {
				return value
			}
			return a.record(field{"value", value}, field{"metadata", a.parse(entry.Metadata)}, field{"cacheStatus", nil})
		}
		switch {
		case entries[0] == nil:
			return finish(goja.Null())
		case as == "stream":
			return finish(a.NewStream(body))
		default:
			return a.readAll(body, func(data []byte) goja.Value { return finish(a.kvValue(data, as)) })
		}
	})
}

func (a *api) kvGetMany(r request, keys []string, as string, settle js.Settle, withMetadata bool) {
	if as != "text" && as != "json" {
		panic(a.NewError("Error", `a read of several keys takes the type "text" or "json", not %.40q`, as))
	}
	ask(a, r, settle, func(entries []*wire.KVEntry, body loop.Source) goja.Value {
		return a.readAll(body, func(data []byte) goja.Value {
			found := a.Construct(a.Get("Map"))
			for i, entry := range entries {
				value := goja.Null()
				if entry != nil {
					value, data = a.kvValue(data[:entry.Size], as), data[entry.Size:]
				}
				if entry != nil && withMetadata {
					value = a.record(field{"value", value}, field{"metadata", a.parse(entry.Metadata)})
				}
				a.Invoke(found.Get("set"), found, a.ToValue(keys[i]), value)
			}
			return found
		})
	})
}

// readOptions reads get's second argument: a type, or options that may hold one.
func (a *api) readOptions(options goja.Value) (as string, cacheSeconds int64) {
	if goja.IsString(options) {
		return options.String(), 0
	}
	if ttl := a.integerOption(options, "cacheTtl"); ttl != nil {
		if cacheSeconds = *ttl; cacheSeconds < minCacheSeconds {
			panic(a.NewError("Error", "KV GET failed: 400 cacheTtl must be at least %d, not %d", minCacheSeconds, *ttl))
		}
	}
	return cmp.Or(a.textOption(options, "type"), "text"), cacheSeconds
}

func (a *api) kvValue(data []byte, as string) goja.Value {
	switch as {
	case "text":
		return a.decode(data)
	case "json":
		return a.JSON("parse", a.decode(data))
	case "arrayBuffer":
		return a.buffer(data)
	}
	panic(a.NewTypeError(`the type must be "text", "json", "arrayBuffer" or "stream", not %.40q`, as))
}

func (a *api) kvPut(n *namespace, call js.Call, settle js.Settle) {
	a.Need(call, 2)
	value, options := call.Argument(1), call.Argument(2)
	w := wire.KVWrite{
		Key:        a.kvKey(a.Text(call, 0)),
		Expiration: a.integerOption(options, "expiration"),
		TTL:        a.integerOption(options, "expirationTtl"),
	}
	if metadata := a.option(options, "metadata"); metadata != nil {
		text := a.JSON("stringify", metadata)
		if !goja.IsString(text) {
			panic(a.NewTypeError("the metadata cannot be written as JSON"))
		}
		w.Metadata = text.String()
	}
	if _, isObject := value.(*goja.Object); !isObject {
		value = a.ToValue(value.String())
	}
	tell(a, request{n.binding, wire.KVPut, w, a.source(value)}, settle)
}

// source spends a value that is to be stored.
func (a *api) source(value goja.Value) loop.Source {
	source := a.Source(value)
	if source == nil {
		panic(a.NewTypeError("the value must be a string, an ArrayBuffer, a view of one, a Blob or a ReadableStream"))
	}
	return source
}

// listing reads the options that KV and R2 share.
func (a *api) listing(options goja.Value) wire.Listing {
	return wire.Listing{
		Prefix: a.textOption(options, "prefix"), Cursor: a.textOption(options, "cursor"), Limit: a.integerOption(options, "limit"),
	}
}

func (a *api) kvList(n *namespace, call js.Call, settle js.Settle) {
	r := request{binding: n.binding, method: wire.KVList, args: a.listing(call.Argument(0))}
	ask(a, r, settle, func(page wire.KVPage, _ loop.Source) goja.Value {
		keys := make([]any, len(page.Entries))
		for i, entry := range page.Entries {
			key := a.record(field{"name", entry.Key})
			if entry.Expiration != 0 {
				a.Put(key, "expiration", entry.Expiration)
			}
			if entry.Metadata != "" {
				a.Put(key, "metadata", a.parse(entry.Metadata))
			}
			keys[i] = key
		}
		result := a.record(field{"keys", a.NewArray(keys...)}, field{"list_complete", page.Cursor == ""})
		if page.Cursor != "" {
			a.Put(result, "cursor", page.Cursor)
		}
		a.Put(result, "cacheStatus", goja.Null())
		return result
	})
}
