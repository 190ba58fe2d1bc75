package webapi

import (
	"github.com/dop251/goja"
)

// properties is the cf of a Request or a Response. Few scripts read it, so it
// stays JSON until one does.
type properties struct {
	json   []byte
	object goja.Value
}

// cf returns the object that a script sees, or undefined.
func (s *Scope) cf(p *properties) goja.Value {
	if p.object == nil && len(p.json) > 0 {
		p.object = s.JSON("parse", s.ToValue(string(p.json)))
	}
	if p.object == nil {
		return goja.Undefined()
	}
	return p.object
}

// copyCF returns what p holds now, as JSON.
func (s *Scope) copyCF(p properties) properties {
	if p.object == nil {
		return p
	}
	text := s.JSON("stringify", p.object)
	if !goja.IsString(text) {
		return properties{}
	}
	return properties{json: []byte(text.String())}
}

// applyCF takes cf from a RequestInit or a ResponseInit, if it has one.
func (s *Scope) applyCF(m *message, init goja.Value) {
	if other := s.messageOf(init); other != nil {
		if other.cf.object != nil || len(other.cf.json) > 0 {
			m.cf = s.copyCF(other.cf)
		}
	} else if value := s.Option(init, "cf"); value != nil {
		if _, ok := value.(*goja.Object); !ok {
			panic(s.NewTypeError("cf must be an object"))
		}
		m.cf = s.copyCF(properties{object: value})
	}
}
