// Package openapi describes ledge's own API in OpenAPI 3.0. Schemas come from the
// Go types that the handlers read and write, so that they cannot drift apart.
package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	jsonType  = "application/json"
	linesType = "application/x-ndjson"
)

type object = map[string]any

// Route is what the server knows of an operation.
type Route struct {
	Method   string
	Path     string // a * stands for one name
	RootOnly bool
	Open     bool // it needs no key
}

// operation is what a reader needs beyond that.
type operation struct {
	route   string // its method and path, with each name in braces
	id      string
	summary string
	query   []parameter
	body    any // a value of its JSON's type, a stream, or nil
	answer  any
}

// stream is a body that is not one JSON value.
type stream struct {
	contentType string
	each        any // the type of each line, if it has lines of JSON
}

// upgrade is the protocol that an answer of 101 switches to.
type upgrade string

// optional marks a request's body that may be left out.
type optional struct{ body any }

type parameter struct {
	name, kind, meaning string
	required            bool
}

// Describe returns the description of routes, ready to be sent as JSON. It fails
// unless they and the operations that it knows are the same.
func Describe(routes []Route) (any, error) {
	placeholder := regexp.MustCompile(`\{(\w+)\}`)
	types, paths := newSchemas(), map[string]object{}
	routes = slices.Clone(routes)
	for _, g := range groups() {
		for _, o := range g.operations {
			method, path, _ := strings.Cut(o.route, " ")
			pattern := placeholder.ReplaceAllString(path, "*")
			i := slices.IndexFunc(routes, func(r Route) bool { return r.Method == method && r.Path == pattern })
			if i < 0 {
				return nil, fmt.Errorf("%s is described, but is no route", o.route)
			}
			if paths[path] == nil {
				paths[path] = object{}
			}
			described := o.describe(routes[i], placeholder.FindAllStringSubmatch(path, -1), types)
			described["tags"] = []string{g.name}
			paths[path][strings.ToLower(method)] = described
			routes = slices.Delete(routes, i, i+1)
		}
	}
	if len(routes) > 0 {
		return nil, fmt.Errorf("%s %s is a route, but is not described", routes[0].Method, routes[0].Path)
	}
	return object{
		"openapi":  "3.0.3",
		"info":     object{"title": "ledge admin API", "version": "1"},
		"servers":  []object{{"url": adminapi.Prefix}},
		"security": []object{{"key": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas":         types.named,
			"securitySchemes": object{"key": object{"type": "http", "scheme": "bearer", "bearerFormat": "ACCESS_KEY:SECRET_KEY"}}, //nolint:gosec // the form of one
		},
	}, nil
}

func (o operation) describe(r Route, names [][]string, types *schemas) object {
	parameters := []object{}
	for _, name := range names {
		parameters = append(parameters, object{"name": name[1], "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	for _, p := range o.query {
		schema := object{"type": cmp.Or(p.kind, "string")}
		parameters = append(parameters, object{"name": p.name, "in": "query", "description": p.meaning, "required": p.required, "schema": schema})
	}
	responses := object{"default": object{"description": "A refusal.", "content": types.content(adminapi.Error{}, answered)}}
	if protocol, ok := o.answer.(upgrade); ok {
		responses[fmt.Sprint(http.StatusSwitchingProtocols)] = object{"description": "The connection goes on in " + string(protocol) + "."}
	} else {
		responses[fmt.Sprint(http.StatusOK)] = object{"description": "Success.", "content": types.content(o.answer, answered)}
	}
	described := object{"operationId": o.id, "summary": o.summary, "parameters": parameters, "responses": responses}
	if maybe, ok := o.body.(optional); ok {
		described["requestBody"] = object{"content": types.content(maybe.body, sent)}
	} else if o.body != nil {
		described["requestBody"] = object{"required": true, "content": types.content(o.body, sent)}
	}
	if r.RootOnly {
		described["description"] = "Only the root key may do this."
	}
	if r.Open {
		described["security"] = []object{}
	}
	return described
}

func (s *schemas) content(body any, way direction) object {
	raw, ok := body.(stream)
	if !ok {
		return object{jsonType: object{"schema": s.of(reflect.TypeOf(body), way)}}
	}
	schema := object{"type": "string", "format": "binary"}
	if raw.each != nil {
		schema = s.of(reflect.TypeOf(raw.each), way)
	}
	return object{raw.contentType: object{"schema": schema}}
}
