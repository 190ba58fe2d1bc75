package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// Listen is the global scope's addEventListener.
func (a *API) Listen(call js.Call) goja.Value {
	a.addListener(&a.global, call)
	if !a.watching && (a.global.hears("unhandledrejection") || a.global.hears("rejectionhandled")) {
		a.watching = true
		a.realm.WatchRejections(a.rejectionAnnouncer("unhandledrejection"), a.rejectionAnnouncer("rejectionhandled"))
	}
	return goja.Undefined()
}

// Unlisten is the global scope's removeEventListener.
func (a *API) Unlisten(call js.Call) goja.Value {
	a.global.remove(a.identify(call))
	return goja.Undefined()
}

// Dispatch is the global scope's dispatchEvent.
func (a *API) Dispatch(call js.Call) goja.Value {
	call.This = a.realm.GlobalObject()
	return a.dispatchEvent(&a.global, call)
}

func (a *API) rejectionAnnouncer(kind string) func(*goja.Promise) {
	return func(p *goja.Promise) {
		details := map[string]goja.Value{"promise": a.realm.ToValue(p), "reason": p.Result()}
		a.fire(&a.global, a.realm.GlobalObject(), a.rejectionEvents, &event{kind: kind, cancelable: true, details: details})
	}
}

// Report tells the global scope's listeners of an exception that has no caller
// to go to, and logs it unless one of them cancels the event.
func (a *API) Report(where string, thrown goja.Value) {
	r := a.realm
	e := &event{kind: "error", cancelable: true, details: map[string]goja.Value{"error": thrown}}
	if a.global.hears(e.kind) && !a.reporting {
		a.reporting = true // a listener's own report is only logged
		defer func() { a.reporting = false }()
		_ = r.Try(func() { e.details["message"] = r.ToValue("Uncaught " + thrown.String()) }) // or it stays empty
		a.fire(&a.global, r.GlobalObject(), a.errorEvents, e)
	}
	if !e.cancelled {
		a.loop.Report(where, thrown)
	}
}
