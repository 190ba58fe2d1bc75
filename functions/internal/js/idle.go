package js

import "github.com/dop251/goja"

// WhenIdle calls fn in the current Run, once no microtask is left.
func (r *Realm) WhenIdle(fn func()) { r.idle = append(r.idle, fn) }

// rejections is the rejected promises that nothing handles, yet.
type rejections struct {
	pending  map[*goja.Promise]bool
	reported *goja.Object // a WeakSet
}

// WatchRejections calls unhandled for a rejected promise that has no handler
// when the microtasks end, and handled if it gets one later.
func (r *Realm) WatchRejections(unhandled, handled func(*goja.Promise)) {
	w := &r.rejections
	w.pending, w.reported = map[*goja.Promise]bool{}, r.Construct(r.Get("WeakSet"))
	reported := func(method string, p *goja.Promise) bool {
		return r.Invoke(w.reported.Get(method), w.reported, r.ToValue(p)).ToBoolean()
	}
	r.Runtime.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		switch {
		case operation == goja.PromiseRejectionReject:
			w.pending[p] = true
			r.WhenIdle(func() {
				if w.pending[p] {
					delete(w.pending, p)
					reported("add", p)
					unhandled(p)
				}
			})
		case w.pending[p]:
			delete(w.pending, p)
		case reported("delete", p):
			r.WhenIdle(func() { handled(p) })
		}
	})
}

// Excuse says that a promise which has just been rejected needs no handler.
func (r *Realm) Excuse(p *goja.Promise) { delete(r.rejections.pending, p) }
