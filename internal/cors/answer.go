package cors

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

const (
	requestMethod  = "access-control-request-method"
	requestHeaders = "access-control-request-headers"
	allowOrigin    = "access-control-allow-origin"

	varies = "Origin, Access-Control-Request-Headers, Access-Control-Request-Method"

	// maxAskedHeaders bounds the work of matching a preflight, which anyone may send.
	maxAskedHeaders = 128
)

// Why a preflight is refused.
var (
	ErrBadPreflight = errors.New("the preflight request is not valid")
	ErrForbidden    = errors.New("this CORS request is not allowed")
)

// Preflight answers an OPTIONS request by the first rule that allows all that it
// asks for. It fails with ErrBadPreflight or ErrForbidden.
func Preflight(rules []Rule, r *web.Request) (*web.Response, error) {
	origin, method := r.Header.Get("origin"), r.Header.Get(requestMethod)
	asked := strings.FieldsFunc(strings.ToLower(r.Header.Get(requestHeaders)), isSeparator)
	switch {
	case origin == "":
		return nil, fmt.Errorf("%w: it needs an Origin header", ErrBadPreflight)
	case method == "":
		return nil, fmt.Errorf("%w: it needs an Access-Control-Request-Method header", ErrBadPreflight)
	case len(asked) > maxAskedHeaders:
		return nil, fmt.Errorf("%w: it may ask for %d headers at most", ErrBadPreflight, maxAskedHeaders)
	case len(rules) == 0:
		return nil, fmt.Errorf("%w: the bucket has no CORS configuration", ErrForbidden)
	}
	rule := find(rules, origin, method, asked)
	if rule == nil {
		return nil, fmt.Errorf("%w: no rule allows the origin %q the method %q with the headers %q", ErrForbidden, origin, method, asked)
	}
	response := &web.Response{Status: http.StatusOK, Header: web.Header{{Name: "vary", Value: varies}}}
	rule.grant(&response.Header, origin)
	if len(asked) > 0 {
		response.Header.Add("access-control-allow-headers", strings.Join(asked, ", "))
	}
	return response, nil
}

// Apply adds to the header of any answer to r, an error too, what lets r's
// origin read it. It leaves alone a preflight's answer, and one whose origin a
// script has chosen.
//
// Vary goes even to a request without an Origin, or a cache would hand that
// answer to a page that needs the other.
func Apply(rules []Rule, r *web.Request, answer *web.Header) {
	if len(rules) == 0 || r.Method == http.MethodOptions || answer.Has(allowOrigin) {
		return
	}
	if earlier := answer.Get("vary"); earlier != "" {
		answer.Set("vary", earlier+", "+varies)
	} else {
		answer.Set("vary", varies)
	}
	origin := r.Header.Get("origin")
	if origin == "" {
		return
	}
	// S3 prefers the header to the method even outside a preflight. No page can send it.
	if rule := find(rules, origin, cmp.Or(r.Header.Get(requestMethod), r.Method), nil); rule != nil {
		rule.grant(answer, origin)
	}
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' || r == '\t' }

func find(rules []Rule, origin, method string, headers []string) *Rule {
	for i := range rules {
		if rules[i].allows(origin, method, headers) {
			return &rules[i]
		}
	}
	return nil
}

// grant allows cookies only where the rule singles out origins.
func (r *Rule) grant(h *web.Header, origin string) {
	if slices.Contains(r.Origins, "*") {
		h.Set(allowOrigin, "*")
	} else {
		h.Set(allowOrigin, origin)
		h.Set("access-control-allow-credentials", "true")
	}
	h.Set("access-control-allow-methods", strings.Join(r.Methods, ", "))
	if len(r.Expose) > 0 {
		h.Set("access-control-expose-headers", strings.Join(r.Expose, ", "))
	}
	if r.MaxAge != nil {
		h.Set("access-control-max-age", strconv.Itoa(*r.MaxAge))
	}
}
