package cloudflare

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/ledgestore/ledge/internal/web"
)

// envelope is the body of every answer but a value's or an object's.
type envelope struct {
	Success  bool       `json:"success"`
	Errors   []*failure `json:"errors"`
	Messages [0]string  `json:"messages"`
	Result   any        `json:"result"`
	Info     any        `json:"result_info,omitempty"`
}

// page is a result that is part of a list.
type page struct{ result, info any }

// pageNumbers places a page in a list that is asked for by number.
type pageNumbers struct {
	Page       int `json:"page"`
	PerPage    int `json:"per_page"`
	Count      int `json:"count"`
	TotalCount int `json:"total_count"`
	TotalPages int `json:"total_pages"`
}

const (
	defaultPerPage = 20
	maxPerPage     = 1000
	maxPage        = 1 << 20
)

// numbered returns the page of all that the query asks for. Past the end it is
// empty, which is how wrangler knows to stop.
func numbered[T any](c call, all []T) (page, error) {
	number, err := c.number("page", 1, maxPage)
	if err != nil {
		return page{}, err
	}
	size, err := c.number("per_page", defaultPerPage, maxPerPage)
	if err != nil {
		return page{}, err
	}
	items := append([]T{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)
	return page{items, pageNumbers{
		Page: number, PerPage: size, Count: len(items), TotalCount: len(all), TotalPages: (len(all) + size - 1) / size,
	}}, nil
}

// success answers with what a route returned.
func success(result any) *web.Response {
	e := envelope{Success: true, Errors: []*failure{}, Result: result}
	switch r := result.(type) {
	case *web.Response:
		return inert(r)
	case page:
		e.Result, e.Info = r.result, r.info
	}
	return e.response(http.StatusOK)
}

func (e envelope) response(status int) *web.Response {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // metadata that is copied back must still fit its limit
	if err := encoder.Encode(e); err != nil {
		return refuse(http.StatusInternalServerError, codeInternal, "encode the answer: %v", err).response()
	}
	return inert(web.NewResponse(status, "application/json", body.Bytes()))
}

// inert keeps a browser from caching a response, or running users' content as
// a page of the admin port.
func inert(r *web.Response) *web.Response {
	r.Header.Set("cache-control", "no-store")
	r.Header.Set("x-content-type-options", "nosniff")
	r.Header.Set("content-security-policy", "sandbox; default-src 'none'")
	return r
}

// fields is a JSON object that no other code reads.
type fields = map[string]any

// each maps a list to one that is never nil, which JSON would spell null.
func each[T, U any](items []T, convert func(T) U) []U {
	list := make([]U, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}
