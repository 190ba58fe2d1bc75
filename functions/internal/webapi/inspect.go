package webapi

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

const inspectDepth = 4 // which also ends cycles

// printer renders values for the log, and stops working once a line is full.
type printer struct {
	*Scope
	out strings.Builder
}

func (p *printer) full() bool { return p.out.Len() > limits.LogLineBytes }

func (p *printer) write(text string) {
	if !p.full() {
		p.out.WriteString(text[:min(len(text), limits.LogLineBytes+1)])
	}
}

// argument never throws: a faulty getter should not turn logging into a failure.
func (p *printer) argument(value goja.Value) {
	if goja.IsString(value) {
		p.write(value.String())
	} else if p.Try(func() { p.value(value, 0) }) != nil {
		p.write("[unprintable]")
	}
}

func (p *printer) value(value goja.Value, depth int) {
	switch v := value.(type) {
	case nil:
		p.write("undefined")
	case *goja.Object:
		p.object(v, depth)
	case *goja.Symbol:
		p.write("Symbol(" + v.String() + ")")
	case goja.String:
		p.write(fmt.Sprintf("%.*q", limits.LogLineBytes, v.String()))
	default:
		p.write(v.String())
	}
}

func (p *printer) object(o *goja.Object, depth int) {
	switch class := o.ClassName(); {
	case js.IsFunction(o):
		p.write("[Function]")
	case class == "Error":
		p.write(p.Describe(o))
	case class == "Date", class == "RegExp", js.As[location](p.Realm, o) != nil:
		p.write(o.String())
	case depth == inspectDepth:
		p.write("[...]")
	case o.GetSymbol(goja.SymIterator) != nil && o.Get("entries") != nil: // a collection, not an iterator that printing would spend
		p.items(o, depth)
	default:
		p.properties(o, depth)
	}
}

func (p *printer) tag(o *goja.Object) {
	if tag := o.GetSymbol(goja.SymToStringTag); goja.IsString(tag) {
		p.write(tag.String() + " ")
	}
}

func (p *printer) items(o *goja.Object, depth int) {
	p.tag(o)
	p.write("[")
	separator := ""
	p.ForOf(o, func(item goja.Value) bool {
		p.write(separator)
		p.value(item, depth+1)
		separator = ", "
		return !p.full()
	})
	p.write("]")
}

func (p *printer) properties(o *goja.Object, depth int) {
	keys := o.Keys()
	if js.As[request](p.Realm, o) != nil {
		keys = []string{"method", "url", "headers"}
	} else if js.As[response](p.Realm, o) != nil {
		keys = []string{"status", "headers"}
	}
	p.tag(o)
	p.write("{")
	for i := 0; i < len(keys) && !p.full(); i++ {
		if i > 0 {
			p.write(", ")
		}
		p.write(keys[i] + ": ")
		p.value(o.Get(keys[i]), depth+1)
	}
	p.write("}")
}
