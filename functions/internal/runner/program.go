package runner

import (
	"cmp"
	"errors"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/binding"
	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/d1engine"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/node"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

func appendChunk(to *[]byte, payload []byte) error {
	var chunk wire.Chunk
	err := wire.Decode(payload, &chunk)
	*to = append(*to, chunk.Data...)
	return err
}

// start runs the program. No I/O is allowed yet, so one turn settles it or nothing will.
func (r *runner) start() error {
	attachment, err := r.unpack()
	if err != nil {
		return err
	}
	// The prefix adds no line, so that the source map still fits.
	source := `(async function (` + bundle.ExportHook + `) {"use strict";` + string(r.code) + "\n})"
	outcome := errors.New("top-level await is waiting for a promise that nothing can settle")
	err = r.loop.Boot(r.settings.CPU, func() {
		r.env = binding.New(r.scope, r.rpc, r.settings.Env, r.objects.Namespace)
		r.scope.WebSockets.Configure(r.settings.CompatibilityDate, r.settings.CompatibilityFlags)
		node.Install(r.realm, r.loop, &r.settings)
		program := r.realm.Compile(source, r.sourceMap)
		hook := r.handlers.Hook(bundle.ExportHook, r.env.For(nil), r.loopback)
		js.Check(hook.Set("attachment", r.realm.Function("attachment", attachment)))
		js.Check(hook.Set("connect", r.realm.Function("connect", r.scope.Sockets.Connect)))
		if r.settings.BuiltIn {
			js.Check(hook.Set("d1", d1engine.Hook(r.realm)))
		}
		r.realm.Await(r.realm.Invoke(program, nil, hook), func(ok bool, result goja.Value) {
			if !ok {
				outcome = errors.New("uncaught " + r.realm.Describe(result))
			} else {
				outcome = r.objects.Check(r.settings.Classes)
			}
		})
	})
	r.code, r.sourceMap = nil, nil
	if err = cmp.Or(err, outcome, r.handlers.Check()); err == nil {
		r.link.Send(wire.Ready, 0, 0, nil)
	}
	return err
}

// loopback makes the member of ctx.exports for an export, or returns nil if it has none.
func (r *runner) loopback(name string, isEntrypoint bool) goja.Value {
	for _, class := range r.settings.Classes {
		if class.Name == name {
			return r.objects.Namespace(wire.Member{Name: wire.LoopbackPrefix + name, Namespace: class.Namespace})
		}
	}
	if !isEntrypoint {
		return nil
	}
	return r.env.Loopback(name)
}
