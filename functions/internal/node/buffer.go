package node

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// encoded takes a string and its encoding from the first two arguments.
func (n *loader) encoded(call js.Call) []byte {
	text, ok := call.Argument(0).(goja.String)
	if !ok {
		panic(n.NewTypeError("a string was expected"))
	}
	return toBytes(text, call.Argument(1).String())
}

func (n *loader) encode(call js.Call) goja.Value {
	return n.NewBuffer(n.encoded(call))
}

func (n *loader) byteLength(call js.Call) goja.Value { return n.ToValue(len(n.encoded(call))) }

func (n *loader) write(call js.Call) goja.Value {
	data, encoding := n.encoded(call), call.Argument(1).String()
	target := n.bytes(call, 2)
	return n.ToValue(copy(target, clip(data, encoding, len(target))))
}

func (n *loader) decode(call js.Call) goja.Value {
	encoding := call.Argument(1).String()
	return n.toText(n.bytes(call, 0), encoding)
}

func (n *loader) isEncoded(call js.Call) goja.Value {
	if call.Argument(1).String() == "ascii" {
		return n.ToValue(!slices.ContainsFunc(n.bytes(call, 0), func(b byte) bool { return b >= utf8.RuneSelf }))
	}
	return n.ToValue(utf8.Valid(n.bytes(call, 0)))
}

func (n *loader) compare(call js.Call) goja.Value {
	return n.ToValue(bytes.Compare(n.bytes(call, 0), n.bytes(call, 1)))
}

func (n *loader) search(call js.Call) goja.Value {
	find := bytes.Index
	if call.Argument(2).ToBoolean() {
		find = bytes.LastIndex
	}
	return n.ToValue(find(n.bytes(call, 0), n.bytes(call, 1)))
}

func (n *loader) swap(call js.Call) goja.Value {
	size := int(max(call.Argument(1).ToInteger(), 1))
	for word := range slices.Chunk(n.bytes(call, 0), size) {
		slices.Reverse(word)
	}
	return goja.Undefined()
}
