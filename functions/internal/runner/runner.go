// Package runner is the main program of a child process that holds one isolate.
package runner

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ledgestore/ledge/functions/internal/binding"
	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/handler"
	"github.com/ledgestore/ledge/functions/internal/intl"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/object"
	"github.com/ledgestore/ledge/functions/internal/rewriter"
	"github.com/ledgestore/ledge/functions/internal/rpc"
	"github.com/ledgestore/ledge/functions/internal/sandbox"
	"github.com/ledgestore/ledge/functions/internal/state"
	"github.com/ledgestore/ledge/functions/internal/uplink"
	"github.com/ledgestore/ledge/functions/internal/urlpattern"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const restAfter = time.Second // with nothing to do, before memory is given back

type runner struct {
	link     *uplink.Link
	guard    *guard.Guard
	realm    *js.Realm
	loop     *loop.Loop
	scope    *webapi.Scope
	rpc      *rpc.API
	handlers *handler.Handlers
	objects  *object.API
	env      *binding.Env // nil in a spare

	code, sourceMap []byte
	settings        wire.Settings
}

// Main serves until the server goes, if this process was started as a runner.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != wire.RunnerArg {
		return
	}
	link, err := uplink.Open()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is for the server's own use: %v\n", wire.RunnerArg, err)
		os.Exit(2)
	}
	// A service manager signals every process at once. The server ends this one
	// when it has drained its requests.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM)
	time.Local = time.UTC

	r := &runner{link: link}
	if err = r.prepare(); err == nil {
		err = r.serve()
	}
	r.die(err)
}

// prepare does all that it can before the script arrives, while this is a spare.
func (r *runner) prepare() error {
	r.guard = guard.New(guard.Hooks{
		Interrupt: func(reason error) { r.realm.Runtime.Interrupt(reason) },
		Busy:      r.sayBusy,
		Spent:     func(cpu time.Duration) { r.link.Send(wire.Spent, 0, 0, &wire.Cost{CPU: cpu}) },
		Footprint: func(bytes int64) { r.link.Send(wire.Holding, 0, 0, &wire.Footprint{Bytes: bytes}) },
		Flush:     r.link.Flush,
		Die:       r.die,
	})
	r.realm = js.New()
	r.loop = loop.New(r.realm, r.link, r.guard)
	r.scope = webapi.Install(r.realm, r.loop)
	r.rpc = rpc.New(r.scope, r.loop)
	r.handlers = handler.Install(r.scope, r.loop, r.rpc)
	r.objects = object.Install(object.Config{
		Scope: r.scope, Loop: r.loop, RPC: r.rpc, Storages: state.Install(r.realm, r.loop, r.guard),
		Export: r.handlers.Export, Loopbacks: r.handlers.Loopbacks,
	})
	rewriter.Install(r.scope)
	urlpattern.Install(r.realm)
	intl.Install(r.realm)
	return sandbox.Enter(wire.RunnerOut)
}

// serve takes timers and frames in turn, so that neither can starve the other.
func (r *runner) serve() error {
	var restAt time.Time // zero once it has
	for {
		deadline, timed := r.loop.NextTimer()
		if !timed {
			deadline = restAt
		}
		worked := r.link.Wait(deadline)
		if worked {
			if err := r.handle(r.link.Receive()); err != nil {
				return err
			}
		}
		now := time.Now()
		switch worked = r.loop.FireTimer(now) || worked; {
		case r.env == nil || !r.loop.Idle():
			restAt = time.Time{}
		case worked:
			restAt = now.Add(restAfter)
		case !restAt.IsZero() && !now.Before(restAt):
			restAt = time.Time{}
			r.link.Shrink()
			r.guard.Rest()
		}
	}
}

func (r *runner) handle(f wire.Frame) error {
	switch f.Kind {
	case wire.Code:
		return appendChunk(&r.code, f.Payload)
	case wire.SourceMap:
		return appendChunk(&r.sourceMap, f.Payload)
	case wire.Start:
		if err := wire.Decode(f.Payload, &r.settings); err != nil {
			return err
		}
		return r.start()
	case wire.Ping:
		r.sayBusy(false)
	case wire.Fetch:
		var m wire.Request
		if err := wire.Decode(f.Payload, &m); err != nil {
			return err
		}
		r.loop.Begin(f, r.settings.CPU, func(t *loop.Task) { r.handlers.Fetch(t, &m, r.env.For(m.Bucket)) })
	case wire.Schedule:
		var m wire.Trigger
		if err := wire.Decode(f.Payload, &m); err != nil {
			return err
		}
		r.loop.Begin(f, r.settings.CPU, func(t *loop.Task) { r.handlers.Scheduled(t, &m, r.env.For(nil)) })
	case wire.Open:
		var m wire.Entry
		if err := wire.Decode(f.Payload, &m); err != nil {
			return err
		}
		r.loop.Begin(f, r.settings.CPU, func(t *loop.Task) { r.handlers.Open(t, m, r.env.For(nil)) })
	case wire.Wake:
		var m wire.Waking
		if err := wire.Decode(f.Payload, &m); err != nil {
			return err
		}
		r.loop.Begin(f, r.settings.CPU, func(t *loop.Task) { r.objects.Wake(t, &m, r.env.For(nil)) })
	default:
		r.loop.Handle(f)
	}
	return nil
}

func (r *runner) sayBusy(busy bool) {
	if busy {
		r.link.Send(wire.Busy, 0, 0, nil)
	} else {
		r.link.Send(wire.Alive, 0, 0, nil)
	}
}

func (r *runner) die(reason error) {
	r.link.Send(wire.Fatal, 0, 0, &wire.Text{Text: loop.Clip(reason.Error())})
	r.link.Flush()
	os.Exit(1)
}
