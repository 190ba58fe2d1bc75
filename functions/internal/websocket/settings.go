package websocket

import (
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// autoResponse is a WebSocketRequestResponsePair.
type autoResponse struct{ request, response string }

func (a *API) autoResponseClass(name string) *js.Class[autoResponse] {
	c := js.NewClass(a.realm, name, func(call js.Call) *autoResponse {
		return &autoResponse{a.realm.Text(call, 0), a.realm.Text(call, 1)}
	})
	c.Getter("request", func(p *autoResponse) any { return p.request })
	c.Getter("response", func(p *autoResponse) any { return p.response })
	return c
}

// configure changes the settings, here and in the server.
func (r *Roster) configure(change func(*wire.RosterSettings)) goja.Value {
	change(r.load())
	r.task.Send(wire.SocketConfigure, 0, new(*r.settings))
	return goja.Undefined()
}

func (r *Roster) setAutoResponse(call js.Call) goja.Value {
	realm := r.api.realm
	pair, auto := js.As[autoResponse](realm, call.Argument(0)), !js.IsNullish(call.Argument(0))
	switch {
	case !auto:
		pair = &autoResponse{}
	case pair == nil:
		panic(realm.NewTypeError("a WebSocketRequestResponsePair was expected"))
	case max(len(pair.request), len(pair.response)) > limits.AutoResponseBytes:
		panic(realm.NewError("RangeError", "an auto-response and its request may each have at most %d bytes", limits.AutoResponseBytes))
	}
	return r.configure(func(s *wire.RosterSettings) { s.Auto, s.Request, s.Response = auto, pair.request, pair.response })
}

func (r *Roster) autoResponse(js.Call) goja.Value {
	if s := r.load(); s.Auto {
		return r.api.autoResponses().Wrap(&autoResponse{s.Request, s.Response})
	}
	return goja.Null()
}

func (r *Roster) answeredAt(call js.Call) goja.Value {
	realm := r.api.realm
	if s := r.api.Of(call.Argument(0)); s.use == hibernating && s.task == r.task {
		if records := r.query(s.id, s.id).Records; len(records) > 0 && records[0].Answered != 0 {
			return realm.Construct(realm.Get("Date"), realm.ToValue(records[0].Answered))
		}
	}
	return goja.Null()
}

func (r *Roster) setTimeout(call js.Call) goja.Value {
	millis := call.Argument(0).ToInteger()
	if most := limits.SocketEventTimeout.Milliseconds(); millis < 0 || millis > most {
		panic(r.api.realm.NewError("Error", "the event timeout must be from 0 to %d ms", most))
	}
	return r.configure(func(s *wire.RosterSettings) { s.Timeout = time.Duration(millis) * time.Millisecond })
}

func (r *Roster) timeout(js.Call) goja.Value {
	if timeout := r.load().Timeout; timeout > 0 {
		return r.api.realm.ToValue(timeout.Milliseconds())
	}
	return goja.Null()
}
