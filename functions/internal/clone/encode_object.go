package clone

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
)

func (e *encoder) object(o *goja.Object) {
	kind := e.classify(o)
	if kind == tagObject && e.pack != nil && o.Prototype() != nil && o.Prototype().Prototype() != nil {
		kind = tagForeign
	}
	switch e.tag(kind); kind {
	case tagObject:
		e.properties(o, o.Keys())
	case tagArray:
		e.array(o)
	case tagDate:
		e.value(e.call("Date", "getTime", o))
	case tagRegExp:
		e.value(o.Get("source"))
		e.value(o.Get("flags"))
	case tagError:
		e.error(o)
	case tagBoxed:
		e.value(e.unbox(o))
	case tagMap:
		e.collection("Map", o)
	case tagSet:
		e.collection("Set", o)
	case tagBuffer:
		e.buffer(bufferOf(o))
	case tagView:
		class, length := viewClass(o)
		e.text(class)
		e.value(o.Get("buffer"))
		e.value(o.Get("byteOffset"))
		e.value(o.Get(length))
	default:
		e.foreign(o)
	}
}

func (e *encoder) properties(o *goja.Object, names []string) {
	e.count(len(names))
	for _, name := range names {
		value := o.Get(name)
		if value == nil && strings.ContainsRune(name, utf8.RuneError) {
			panic(e.refuse("A property whose name has a lone surrogate"))
		}
		e.text(name)
		e.value(value)
	}
}

func (e *encoder) array(o *goja.Object) {
	names, dense := o.Keys(), 0
	for dense < len(names) && names[dense] == strconv.Itoa(dense) {
		dense++
	}
	e.count(int(o.Get("length").ToInteger()))
	e.count(dense)
	for _, name := range names[:dense] {
		e.value(o.Get(name))
	}
	e.properties(o, names[dense:])
}

func (e *encoder) collection(class string, o *goja.Object) {
	entries := e.contents(class, o)
	e.count(len(entries))
	for _, entry := range entries {
		if class == "Map" {
			e.value(entry.key)
		}
		e.value(entry.value)
	}
}

func (e *encoder) buffer(buffer goja.ArrayBuffer) {
	if buffer.Detached() {
		panic(e.refuse("A detached ArrayBuffer"))
	}
	data := buffer.Bytes()
	e.reserve(len(data))
	e.count(len(data))
	e.out = append(e.out, data...)
}

func (e *encoder) error(o *goja.Object) {
	e.text(e.errorClass(o))
	e.value(e.Member(o, "message").ToString())
	names := slices.DeleteFunc(o.GetOwnPropertyNames(), func(name string) bool {
		return name == "message" || name == "stack" && e.pack != nil
	})
	e.count(len(names))
	for _, name := range names {
		e.text(name)
		e.value(o.Get(name))
		e.flag(e.isEnumerable(o, name))
	}
}

func (e *encoder) foreign(o *goja.Object) {
	var standIn goja.Value
	if e.pack != nil {
		standIn = e.pack(o)
	}
	if standIn == nil {
		panic(e.refuse(e.describe(o)))
	}
	e.value(standIn)
}
