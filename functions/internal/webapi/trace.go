package webapi

import (
	"bytes"
	"encoding/json"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

// traceArguments renders console's arguments as the JSON array that a tail
// shows, or returns nil if they are too large for that.
func (s *Scope) traceArguments(args []goja.Value) []byte {
	items, room := make([][]byte, 0, len(args)), limits.LogLineBytes
	for _, arg := range args {
		item := s.asJSON(arg, room)
		if item == nil {
			item, _ = json.Marshal(s.format([]goja.Value{arg})) // a string cannot fail
		}
		if room -= len(item) + len(","); room < 0 {
			return nil
		}
		items = append(items, item)
	}
	return append(append([]byte("["), bytes.Join(items, []byte(","))...), ']')
}

// asJSON returns nil for what JSON says nothing of, such as an Error or a Map.
// It gives up on a large value early, so that a tail cannot make a script overrun.
func (s *Scope) asJSON(value goja.Value, room int) (text []byte) {
	count := s.Function("", func(call js.Call) goja.Value {
		member := call.Argument(1)
		if room -= len(call.Argument(0).String()) + 1; goja.IsString(member) {
			room -= member.(goja.String).Length()
		}
		if room < 0 || s.IsView(member) {
			panic(s.NewTypeError("too large"))
		}
		return member
	})
	_ = s.Try(func() {
		if result := s.Invoke(s.Option(s.Get("JSON"), "stringify"), nil, value, count); goja.IsString(result) {
			text = []byte(result.String())
		}
	})
	if object, ok := value.(*goja.Object); ok && (object.ClassName() == "Error" || string(text) == "{}" && len(s.format([]goja.Value{value})) > len(text)) {
		return nil
	}
	return text
}
