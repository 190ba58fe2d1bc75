package streams

import (
	"math"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// strategy says how much a stream should hold.
type strategy struct {
	highWaterMark float64
	size          algorithm // nil counts chunks
}

func (a *API) newStrategy(init goja.Value, highWaterMark float64) strategy {
	s := strategy{highWaterMark: highWaterMark}
	if value := a.Option(init, "highWaterMark"); value != nil {
		if s.highWaterMark = value.ToFloat(); math.IsNaN(s.highWaterMark) || s.highWaterMark < 0 {
			panic(a.NewError("RangeError", "highWaterMark must be a number that is not negative"))
		}
	}
	if size, ok := a.callback(init, "size"); ok {
		s.size = func(chunk goja.Value) goja.Value { return size(chunk) }
	}
	return s
}

// measure returns the size of a chunk, or why it has none.
func (a *API) measure(s strategy, chunk goja.Value) (size float64, failure goja.Value) {
	if s.size == nil {
		return 1, nil
	}
	if thrown := a.Try(func() { size = s.size(chunk).ToFloat() }); thrown != nil {
		return 0, thrown.Value()
	}
	if math.IsNaN(size) || math.IsInf(size, 0) || size < 0 {
		return 0, a.NewError("RangeError", "the size of a chunk must be finite and not negative")
	}
	return size, nil
}

func (a *API) countStrategyClass(name string) *js.Class[strategy] {
	return a.strategyClass(name, func(js.Call) goja.Value { return a.ToValue(1) })
}

func (a *API) byteLengthStrategyClass(name string) *js.Class[strategy] {
	return a.strategyClass(name, func(call js.Call) goja.Value {
		return a.Member(call.Argument(0).ToObject(a.Runtime), "byteLength")
	})
}

func (a *API) strategyClass(name string, size func(js.Call) goja.Value) *js.Class[strategy] {
	c := js.NewClass(a.Realm, name, func(call js.Call) *strategy {
		mark := a.Option(call.Argument(0), "highWaterMark")
		if mark == nil {
			panic(a.NewTypeError("%s needs a highWaterMark", name))
		}
		return &strategy{highWaterMark: mark.ToFloat()}
	})
	function := a.Function("size", size)
	c.Getter("highWaterMark", func(s *strategy) any { return s.highWaterMark })
	c.Getter("size", func(*strategy) any { return function })
	return c
}
