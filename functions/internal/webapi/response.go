package webapi

import (
	"net/http"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/websocket"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

type response struct {
	message
	status          int
	statusText, url string
	redirected      bool
	manual          bool              // the body is already in its Content-Encoding, as with encodeBody: "manual"
	socket          *websocket.Socket // of a 101
}

func (s *Scope) responseClass(name string) *js.Class[response] {
	c := js.NewClass(s.Realm, name, func(call js.Call) *response {
		r := s.newResponse(call.Argument(1))
		if body := call.Argument(0); !js.IsNullish(body) {
			s.setBody(&r.message, body)
		}
		return s.checkBody(r)
	})
	c.Getter("status", func(r *response) any { return r.status })
	c.Getter("statusText", func(r *response) any { return r.statusText })
	c.Getter("ok", func(r *response) any { return r.status >= 200 && r.status <= 299 })
	c.Getter("url", func(r *response) any { return r.url })
	c.Getter("redirected", func(r *response) any { return r.redirected })
	c.Getter("webSocket", func(r *response) any {
		if r.socket == nil {
			return nil
		}
		return r.socket.Object
	})
	c.Getter("type", func(r *response) any {
		if r.status == 0 {
			return "error"
		}
		return "default"
	})
	c.Method("clone", func(r *response, _ js.Call) goja.Value {
		if r.socket != nil {
			panic(s.NewTypeError("Cannot clone a response to a WebSocket handshake."))
		}
		twin := *r
		twin.message = s.cloneMessage(&r.message)
		return c.Wrap(&twin)
	})
	defineMessage(s, c, func(r *response) *message { return &r.message })

	c.Static("json", func(call js.Call) goja.Value { return c.Wrap(s.jsonResponse(call)) })
	c.Static("redirect", func(call js.Call) goja.Value { return c.Wrap(s.redirectResponse(call)) })
	c.Static("error", func(js.Call) goja.Value {
		return c.Wrap(&response{message: message{headers: &headers{immutable: true}}})
	})
	return c
}

// newResponse makes a response with no body from a ResponseInit.
func (s *Scope) newResponse(init goja.Value) *response {
	r := &response{status: http.StatusOK}
	if value := s.Option(init, "status"); value != nil {
		r.status = int(value.ToInteger())
	}
	if value := s.Option(init, "webSocket"); !js.IsNullish(value) {
		r.socket = s.WebSockets.Of(value)
	}
	switch {
	case r.socket != nil && r.status != http.StatusSwitchingProtocols:
		panic(s.NewError("RangeError", "Responses with a WebSocket must have status code 101."))
	case r.socket == nil && (r.status < 200 || r.status > 599):
		panic(s.NewError("RangeError", "Responses may only be constructed with status codes in the range 200 to 599, inclusive."))
	}
	if value := s.Option(init, "statusText"); value != nil {
		if r.statusText = value.String(); !wire.IsFieldValue(r.statusText) {
			panic(s.NewTypeError("Invalid statusText"))
		}
	}
	if other := js.As[response](s.Realm, init); other != nil {
		r.manual = other.manual
	} else {
		r.manual = s.choice(init, "encodeBody", "", "automatic", "manual") == "manual"
	}
	r.headers = s.newHeaders(s.Option(init, "headers"))
	s.applyCF(&r.message, init)
	return r
}

// checkBody forgives an empty body where none is allowed, as Cloudflare does.
func (s *Scope) checkBody(r *response) *response {
	if r.body != nil && hasNoBody(r.status) {
		if !r.body.isEmpty() {
			panic(s.NewTypeError("Response with null body status (101, 204, 205 or 304) cannot have a body."))
		}
		r.body = nil
	}
	return r
}

func hasNoBody(status int) bool {
	return status == http.StatusSwitchingProtocols || status == http.StatusNoContent || status == http.StatusResetContent || status == http.StatusNotModified
}

func (s *Scope) jsonResponse(call js.Call) *response {
	text := s.JSON("stringify", call.Argument(0)) // Cloudflare sends "undefined" where the standard throws
	r := s.newResponse(call.Argument(1))
	r.setText(text.String(), "application/json")
	return s.checkBody(r)
}

func (s *Scope) redirectResponse(call js.Call) *response {
	target, status := s.parseURL(s.Text(call, 0), goja.Undefined()), int64(http.StatusFound)
	if value := call.Argument(1); !goja.IsUndefined(value) {
		status = value.ToInteger()
	}
	if !isRedirect(int(status)) {
		panic(s.NewError("RangeError", "%d is not a redirect status: use 301, 302, 303, 307 or 308", status))
	}
	r := &response{status: int(status)}
	r.headers = &headers{fields: web.Header{{Name: "location", Value: target.Href(false)}}, immutable: true}
	return r
}
