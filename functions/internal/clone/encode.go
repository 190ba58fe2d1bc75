package clone

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Pack returns a value to encode in place of an object that the language does
// not know, or nil to refuse it.
type Pack func(*goja.Object) goja.Value

type encoder struct {
	language
	pack  Pack
	out   []byte
	limit int
	seen  map[*goja.Object]int
	depth int
}

// Encode returns the bytes of a value. It throws a DataCloneError for what
// cannot be cloned, and a RangeError as soon as they would be more than limit.
func Encode(r *js.Realm, value goja.Value, limit int) []byte { return EncodeWith(r, value, limit, nil) }

// EncodeWith is Encode for another isolate. pack is also offered each instance
// of a script's class, which would lose its methods, and errors leave their stacks behind.
func EncodeWith(r *js.Realm, value goja.Value, limit int, pack Pack) []byte {
	e := &encoder{language: language{r}, pack: pack, out: append(make([]byte, 0, 32), version), limit: limit}
	e.value(value)
	e.reserve(0)
	return e.out
}

func (e *encoder) refuse(what string) *goja.Object {
	return e.make("DOMException", e.ToValue(what+" could not be cloned."), e.ToValue("DataCloneError"))
}

func (e *encoder) reserve(n int) {
	if len(e.out)+n > e.limit {
		panic(e.NewError("RangeError", "the value is larger than the limit of %d bytes when serialized", e.limit))
	}
}

func (e *encoder) tag(t tag)   { e.out = append(e.out, byte(t)) }
func (e *encoder) count(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

func (e *encoder) text(s string) {
	e.reserve(len(s))
	e.count(len(s))
	e.out = append(e.out, s...)
}

func (e *encoder) value(value goja.Value) {
	e.reserve(1)
	switch v := value.(type) {
	case *goja.Object:
		e.reference(v)
	case *goja.Symbol:
		panic(e.refuse("A symbol"))
	case goja.String:
		e.string(v)
	default:
		e.scalar(v)
	}
}

func (e *encoder) scalar(value goja.Value) {
	if value == nil || goja.IsUndefined(value) {
		e.tag(tagUndefined)
		return
	}
	switch v := value.Export().(type) {
	case int64:
		e.tag(tagInteger)
		e.out = binary.AppendVarint(e.out, v)
	case float64:
		e.tag(tagFloat)
		e.out = binary.LittleEndian.AppendUint64(e.out, math.Float64bits(v))
	case *big.Int:
		e.tag(tagBigInt)
		e.text(v.Text(16))
	case bool:
		e.flag(v)
	default:
		e.tag(tagNull)
	}
}

func (e *encoder) flag(set bool) {
	if set {
		e.tag(tagTrue)
	} else {
		e.tag(tagFalse)
	}
}

func (e *encoder) string(s goja.String) {
	e.reserve(s.Length())
	if text := s.String(); !strings.ContainsRune(text, utf8.RuneError) {
		e.tag(tagUTF8)
		e.text(text)
		return
	}
	e.tag(tagUTF16)
	e.count(2 * s.Length())
	e.out = js.AppendUTF16(e.out, s)
}

// reference encodes an object once, so that cycles and sharing survive.
func (e *encoder) reference(o *goja.Object) {
	if n, ok := e.seen[o]; ok {
		e.tag(tagSeen)
		e.count(n)
		return
	}
	if e.seen == nil {
		e.seen = map[*goja.Object]int{}
	}
	e.seen[o] = len(e.seen)
	if e.depth++; e.depth > limits.CloneDepth {
		panic(e.tooDeep())
	}
	e.object(o)
	e.depth--
}
