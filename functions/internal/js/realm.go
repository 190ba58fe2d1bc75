// Package js is the toolkit for writing native APIs on goja: a locked-down
// realm, classes with hidden state, promises, bytes and errors.
//
// As in goja itself, a native function throws by panicking with a value.
package js

import (
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// glue is the little that cannot be said from Go. goja runs microtasks whenever
// a call from Go returns to an empty stack, so native callbacks are entered
// through these functions, which keep the stack occupied and the order right.
const glue = `({
	enter: (call, task) => call(task),
	watch: async (call, task, promise) => {
		let value, ok = true;
		try { value = await promise } catch (error) { value = error; ok = false }
		call(task, ok, value);
	},
	functions: [function () {}, function* () {}, async function () {}],
	iterator: Object.getPrototypeOf(Object.getPrototypeOf([].values())),
	isView: ArrayBuffer.isView,
})`

// Realm is one JavaScript global scope.
type Realm struct {
	Runtime *goja.Runtime

	state        *goja.Symbol // holds a native object's Go value
	enter, watch goja.Callable
	isView       goja.Callable
	callback     goja.Value
	iterator     *goja.Object       // %IteratorPrototype%
	frames       [2]goja.StackFrame // scratch space for NeedNew
	sourceMap    sourceMap
	now          time.Time
	idle         []func()
	rejections   rejections
}

// New returns a realm with the standard built-ins, and no way to compile code.
func New() *Realm {
	r := &Realm{Runtime: goja.New(), state: goja.NewSymbol("state")}
	r.Runtime.SetMaxCallStackSize(limits.CallDepth)
	r.Runtime.SetTimeSource(r.Now)
	r.Runtime.SetParserOptions(parser.WithDisableSourceMaps) // goja would open the file that a comment names

	value, err := r.Runtime.RunScript("", glue)
	Check(err)
	helpers := value.ToObject(r.Runtime)
	r.enter, _ = goja.AssertFunction(helpers.Get("enter"))
	r.watch, _ = goja.AssertFunction(helpers.Get("watch"))
	r.isView, _ = goja.AssertFunction(helpers.Get("isView"))
	r.iterator = helpers.Get("iterator").ToObject(r.Runtime)
	r.callback = r.Function("", func(call Call) goja.Value {
		unbox(call.Argument(0)).(func(bool, goja.Value))(call.Argument(1).ToBoolean(), call.Argument(2))
		return goja.Undefined()
	})
	r.forbidEval(helpers.Get("functions"))
	Check(r.GlobalObject().Delete("GoError"))
	return r
}

func (r *Realm) forbidEval(functions goja.Value) {
	refuse := func(Call) goja.Value {
		panic(r.NewError("EvalError", "Code generation from strings disallowed for this context"))
	}
	r.ForOf(functions, func(f goja.Value) bool {
		proto := f.ToObject(r.Runtime).Prototype()
		name := proto.Get("constructor").ToObject(r.Runtime).Get("name").String()
		stub := r.constructor(name, proto, func(goja.ConstructorCall) { refuse(Call{}) })
		if name == "Function" {
			Check(r.Runtime.Set(name, stub))
		}
		return true
	})
	Check(r.Runtime.Set("eval", r.Function("eval", refuse)))
}

// Compile returns the function that source evaluates to. Positions in its
// errors are translated by sourceMap, which may be empty.
func (r *Realm) Compile(source string, sourceMap []byte) goja.Value {
	r.sourceMap.text = sourceMap
	value, err := r.Runtime.RunScript(programName, source)
	Check(err)
	return value
}

// Run calls fn and then every microtask. It returns what fn threw, or what
// stopped the engine: see IsFatal.
func (r *Realm) Run(fn func()) error {
	r.now = time.Now().Truncate(time.Millisecond)
	err := r.drain(fn)
	for i := 0; err == nil && i < len(r.idle); i++ {
		err = r.drain(r.idle[i])
	}
	r.idle = nil
	return err
}

func (r *Realm) drain(fn func()) error {
	_, err := r.enter(nil, r.callback, r.box(func(bool, goja.Value) { fn() }))
	return err
}

// Now is the clock that scripts see. It stands still during a Run, as on
// Cloudflare, so that code cannot time itself or the machine that it shares.
func (r *Realm) Now() time.Time { return r.now }

// Invoke calls a script's function, passing on whatever it throws.
func (r *Realm) Invoke(fn, this goja.Value, args ...goja.Value) goja.Value {
	call, ok := goja.AssertFunction(fn)
	if !ok {
		panic(r.NewTypeError("a function was expected"))
	}
	result, err := call(this, args...)
	Check(err)
	return result
}

// Construct is the new operator.
func (r *Realm) Construct(class goja.Value, args ...goja.Value) *goja.Object {
	object, err := r.Runtime.New(class, args...)
	Check(err)
	return object
}
