package functions_test

import "testing"

func TestEventsAndSignals(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ name, code, want string }{
		{"exceptions", `
			class Mine extends DOMException {}
			const e = new Mine("gone", "NotFoundError");
			log(e, e.code, e instanceof Mine, e instanceof Error, e.constructor.name, DOMException.ABORT_ERR, new DOMException(), new DOMException().constructor === DOMException)`,
			"NotFoundError: gone,8,true,true,Mine,20,Error,true"},
		{"order, duplicates and once", `
			const always = () => log("always");
			on(always); on(always); on(() => log("once"), {once: true}); on({handleEvent: e => log(e.eventPhase)}, true);
			fire(); fire(); target.removeEventListener("x", always); fire()`,
			"2,always,once,2,always,2"},
		{"changes during a dispatch", `
			const removed = () => log("removed");
			on(() => { target.removeEventListener("x", removed); on(() => log("added")) }, {once: true}); on(removed);
			fire(); log("again"); fire()`,
			"again,added"},
		{"cancelling and stopping", `
			on(e => { e.preventDefault(); log(e.defaultPrevented) }, {passive: true});
			on(e => { e.preventDefault(); e.stopImmediatePropagation() }); on(() => log("late"));
			log(fire({cancelable: true}), fire())`,
			"false,false,false,true"},
		{"a listener that throws", `
			on(e => { log(e.detail, e.target === target, e instanceof Event); target.dispatchEvent(e) }); on(() => log("next"));
			target.dispatchEvent(new CustomEvent("x", {detail: 7}))`,
			"7,true,true,next"},
		{"aborting", `
			const c = new AbortController(), {signal} = c;
			on(() => log("unwanted"), {signal});
			signal.onabort = () => log("replaced"); signal.addEventListener("abort", e => log(e.isTrusted)); signal.onabort = () => log("handler");
			log(signal.aborted, signal instanceof EventTarget); c.abort(); c.abort(1); fire();
			try { signal.throwIfAborted() } catch (e) { log(e.name, e instanceof DOMException) }`,
			"false,true,handler,true,AbortError,true"},
		{"any and timeout", `
			const c = new AbortController(), inner = AbortSignal.any([c.signal, AbortSignal.timeout(1)]), outer = AbortSignal.any([inner]);
			await new Promise(done => inner.onabort = () => done(log(outer.aborted)));
			c.abort("late");
			log(outer.reason.name, AbortSignal.any([AbortSignal.abort(null), c.signal]).reason === null)`,
			"true,TimeoutError,true"},
		{"misuse", `
			for (const fn of [() => new AbortSignal(), () => new Event(), () => on(1), () => on(log, {signal: target}),
				() => target.dispatchEvent({}), () => AbortSignal.timeout(-1), () => AbortSignal.prototype.throwIfAborted.call(target)])
				try { fn() } catch (e) { log(e instanceof TypeError) }`,
			"true,true,true,true,true,true,true"},
	} {
		f.serve(`
			const seen = [], log = (...values) => { seen.push(...values) }, target = new (class extends EventTarget {})();
			const on = (...args) => target.addEventListener("x", ...args), fire = init => target.dispatchEvent(new Event("x", init));
			` + c.code + `; return new Response(seen.join())`)
		f.answers(get("test", "/"+c.name), c.want)
	}
	f.logs("uncaught in an event listener: InvalidStateError")
}
