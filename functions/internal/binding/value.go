package binding

import (
	"math"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const maxSafeInteger = 1<<53 - 1

type field struct {
	name  string
	value any // as for js.Class.Getter
}

func (a *api) record(fields ...field) *goja.Object {
	object := a.NewObject()
	for _, f := range fields {
		a.Put(object, f.name, f.value)
	}
	return object
}

// freeze adds properties that a script can read and list, but not change.
func (a *api) freeze(object *goja.Object, fields ...field) *goja.Object {
	for _, f := range fields {
		js.Check(object.DefineDataProperty(f.name, a.ToValue(f.value), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
	return object
}

// parse reads JSON, and takes "" for null.
func (a *api) parse(text string) goja.Value {
	if text == "" {
		return goja.Null()
	}
	return a.JSON("parse", a.ToValue(text))
}

func (a *api) decode(data []byte) goja.Value {
	if !utf8.Valid(data) {
		return a.ToValue(string([]rune(string(data))))
	}
	return a.ToValue(string(data))
}

func (a *api) buffer(data []byte) goja.Value {
	if data == nil {
		data = []byte{}
	}
	return a.NewBuffer(data)
}

// option is Option for a member that may also be null.
func (a *api) option(options goja.Value, name string) goja.Value {
	if value := a.Option(options, name); !js.IsNullish(value) {
		return value
	}
	return nil
}

// textOption returns "" for a member that is missing.
func (a *api) textOption(options goja.Value, name string) string {
	if value := a.option(options, name); value != nil {
		return value.String()
	}
	return ""
}

// integerOption drops a fraction, and returns nil for a member that is missing.
func (a *api) integerOption(options goja.Value, name string) *int64 {
	value := a.option(options, name)
	if value == nil {
		return nil
	}
	n := value.ToFloat()
	if math.IsNaN(n) || math.Abs(n) > maxSafeInteger {
		panic(a.NewTypeError("%s must be a finite number", name))
	}
	return new(int64(n))
}

// items returns the elements of an array of at most most, and false for any other value.
func (a *api) items(value goja.Value, most int64, what string) ([]goja.Value, bool) {
	array, ok := value.(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		return nil, false
	}
	length := array.Get("length").ToInteger()
	if length > most {
		panic(a.NewError("Error", "one call takes at most %d %s, not %d", most, what, length))
	}
	items := make([]goja.Value, 0, length)
	a.ForOf(array, func(item goja.Value) bool {
		items = append(items, item)
		return int64(len(items)) < length
	})
	return items, true
}

// keys reads an argument that is one key or an array of them.
func (a *api) keys(call js.Call, most int64) (keys []string, bulk bool) {
	items, bulk := a.items(call.Argument(0), most, "keys")
	if !bulk {
		return []string{a.Text(call, 0)}, false
	}
	keys = make([]string, len(items))
	for i, item := range items {
		keys[i] = item.String()
	}
	return keys, true
}
