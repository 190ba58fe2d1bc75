package language

import (
	"bytes"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const (
	defaultFrames = 10
	maxFrames     = 200 // whatever Error.stackTraceLimit says, as on V8
)

// captureStackTrace gives an object a stack in the form of goja's own.
func (a *api) captureStackTrace(call js.Call) goja.Value {
	target, ok := call.Argument(0).(*goja.Object)
	if !ok {
		panic(a.NewTypeError("captureStackTrace needs an object"))
	}
	frames := a.Runtime.CaptureCallStack(maxFrames, nil)
	skip := 1 // this function
	if above, ok := call.Argument(1).(*goja.Object); ok {
		name := a.Member(above, "name").String() // which is all that a frame tells of its function
		if i := slices.IndexFunc(frames, func(f goja.StackFrame) bool { return f.FuncName() == name }); i >= 0 {
			skip = i + 1
		}
	}
	errors := a.Builtin("Error")
	frames = frames[min(skip, len(frames)):]
	frames = frames[:min(max(a.Member(errors, "stackTraceLimit").ToInteger(), 0), int64(len(frames)))]

	stack := bytes.NewBufferString(a.Invoke(a.Option(errors.Get("prototype"), "toString"), target).String())
	for _, frame := range frames {
		stack.WriteString("\n\tat ")
		frame.Write(stack)
	}
	a.Hide(target, "stack", stack.String())
	return goja.Undefined()
}
