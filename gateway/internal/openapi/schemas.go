package openapi

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/price"
)

// direction ends the name of a schema. A type has one for each way that it travels,
// since a request may leave out what an answer always has, and may add nothing.
type direction string

const (
	answered direction = ""
	sent     direction = "Input"
)

// schemas collects those of named structs.
type schemas struct {
	named  map[string]object
	owners map[string]reflect.Type
}

func newSchemas() *schemas {
	return &schemas{named: map[string]object{}, owners: map[string]reflect.Type{}}
}

// of returns the schema of what encoding/json makes of t.
func (s *schemas) of(t reflect.Type, way direction) object {
	switch t {
	case reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case reflect.TypeFor[json.Number](), reflect.TypeFor[price.Cents]():
		return object{"type": "number"}
	case reflect.TypeFor[[]byte]():
		return object{"type": "string", "format": "byte"}
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[any]():
		return object{"nullable": true}
	}
	switch t.Kind() {
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Float32, reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice, reflect.Array:
		return object{"type": "array", "nullable": true, "items": s.of(t.Elem(), way)}
	case reflect.Map:
		return object{"type": "object", "nullable": true, "additionalProperties": s.of(t.Elem(), way)}
	case reflect.Pointer:
		schema := s.of(t.Elem(), way)
		if schema["$ref"] != nil { // which can have nothing beside it
			schema = object{"allOf": []object{schema}}
		}
		schema["nullable"] = true
		return schema
	case reflect.Struct:
		return s.ofStruct(t, way)
	default:
		return object{"type": "integer", "format": "int64"}
	}
}

func (s *schemas) ofStruct(t reflect.Type, way direction) object {
	if t.Name() == "" {
		return s.members(t, way)
	}
	name := capital(t.Name()) + string(way)
	if owner := s.owners[name]; owner != nil && owner != t {
		name = capital(path.Base(t.PkgPath())) + name
	}
	if s.owners[name] == nil {
		s.owners[name] = t
		s.named[name] = s.members(t, way)
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (s *schemas) members(t reflect.Type, way direction) object {
	properties, required := object{}, []string{}
	fields := fieldsOf(t)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		f := fields[name]
		properties[name] = s.of(f.Type, way)
		// In a request, a number, a list or a flag that is left out means zero.
		needed := way == answered || f.Type.Kind() == reflect.String || f.Type.Kind() == reflect.Pointer
		if needed && !strings.Contains(f.Tag.Get("json"), ",omit") {
			required = append(required, name)
		}
	}
	schema := object{"type": "object", "properties": properties}
	if len(required) > 0 {
		schema["required"] = required
	}
	if way == sent {
		schema["additionalProperties"] = false
	}
	return schema
}

// fieldsOf returns a struct's fields by their names in JSON. Its own hide those that it embeds.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	all, own := map[string]reflect.StructField{}, map[string]reflect.StructField{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous && f.Type.Kind() == reflect.Struct:
			maps.Copy(all, fieldsOf(f.Type))
		case name == "-" || !f.IsExported():
		case name == "":
			own[f.Name] = f
		default:
			own[name] = f
		}
	}
	maps.Copy(all, own)
	return all
}

func capital(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
