package openapi

import (
	"regexp"
	"strings"
	"testing"
)

func TestRoutesAndOperationsMustBeTheSame(t *testing.T) {
	var routes []Route
	for _, g := range groups() {
		for _, o := range g.operations {
			method, path, _ := strings.Cut(o.route, " ")
			routes = append(routes, Route{Method: method, Path: regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "*")})
		}
	}
	if _, err := Describe(routes); err != nil {
		t.Fatal(err)
	}
	if _, err := Describe(routes[1:]); err == nil || !strings.Contains(err.Error(), routes[0].Path) {
		t.Errorf("with a route missing: %v", err)
	}
	if _, err := Describe(append(routes, Route{Method: "GET", Path: "/new"})); err == nil || !strings.Contains(err.Error(), "/new") {
		t.Errorf("with a route more: %v", err)
	}
}
