package js

import "github.com/dop251/goja"

// box carries a Go value through JavaScript as an object with no properties.
// goja's own wrappers would let a script reach into it by reflection.
type box struct{ value any }

func (*box) Get(string) goja.Value       { return nil }
func (*box) Set(string, goja.Value) bool { return false }
func (*box) Has(string) bool             { return false }
func (*box) Delete(string) bool          { return true }
func (*box) Keys() []string              { return nil }

func (r *Realm) box(value any) *goja.Object { return r.Runtime.NewDynamicObject(&box{value}) }

func unbox(value goja.Value) any {
	if object, ok := value.(*goja.Object); ok {
		if b, ok := object.Export().(*box); ok {
			return b.value
		}
	}
	return nil
}
