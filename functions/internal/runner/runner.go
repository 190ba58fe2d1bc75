// Package runner is the main program of a child process that holds one isolate.
package runner

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/binding"
	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/sandbox"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const inboxFrames = 16 // read ahead of the event loop

type runner struct {
	conn  *wire.Conn
	realm *js.Realm
	loop  *loop.Loop
	scope *webapi.Scope
	env   *binding.Env

	code, sourceMap []byte
	settings        wire.Settings
}

// Main serves until the server goes, if this process was started as a runner.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != wire.RunnerArg {
		return
	}
	if err := syscall.SetNonblock(wire.RunnerFD, true); err != nil {
		fmt.Fprintf(os.Stderr, "%s is for the server's own use: %v\n", wire.RunnerArg, err)
		os.Exit(2)
	}
	// A service manager signals every process at once. The server ends this one
	// when it has drained its requests.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM)
	time.Local = time.UTC

	r := &runner{conn: wire.NewConn(os.NewFile(wire.RunnerFD, "server"))}
	go func() {
		<-r.conn.Closed() // even in mid-turn: the guard's next Busy finds the socket broken
		os.Exit(0)
	}()
	r.die(r.serve())
}

// serve does all that it can before the script arrives, while it is still a spare.
func (r *runner) serve() error {
	r.realm = js.New()
	r.loop = loop.New(r.realm, r.conn, guard.New(guard.Hooks{
		Interrupt: func(reason error) { r.realm.Interrupt(reason) },
		Busy:      r.sayBusy,
		Spent:     r.saySpent,
		Die:       r.die,
	}))
	r.scope = webapi.Install(r.realm, r.loop)
	if err := sandbox.Enter(wire.RunnerFD); err != nil {
		return err
	}

	inbox := make(chan wire.Frame, inboxFrames)
	go r.receive(inbox)
	alarm := time.NewTimer(0)
	for {
		var rang <-chan time.Time
		if due, ok := r.loop.NextTimer(); ok {
			alarm.Reset(time.Until(due))
			rang = alarm.C
		}
		select {
		case <-rang:
			r.loop.FireTimer()
		case f := <-inbox:
			if err := r.handle(f); err != nil {
				return err
			}
		}
	}
}

func (r *runner) receive(inbox chan<- wire.Frame) {
	defer r.conn.Close()
	for {
		f, err := r.conn.Receive()
		if err != nil {
			return
		}
		inbox <- f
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
		var request wire.Request
		if err := wire.Decode(f.Payload, &request); err != nil {
			return err
		}
		r.loop.Begin(f.Request, r.settings.CPU, func(t *loop.Task) {
			r.scope.SetEnv(r.env.For(request.Bucket))
			r.scope.Dispatch(t, &request)
		})
	default:
		r.loop.Handle(f)
	}
	return nil
}

func appendChunk(to *[]byte, payload []byte) error {
	var chunk wire.Chunk
	err := wire.Decode(payload, &chunk)
	*to = append(*to, chunk.Data...)
	return err
}

// start runs the program. No I/O is allowed yet, so one turn settles it or nothing will.
func (r *runner) start() error {
	// The prefix adds no line, so that the source map still fits.
	source := `(async function (` + bundle.ExportHook + `) {"use strict";` + string(r.code) + "\n})"
	outcome := errors.New("top-level await is waiting for a promise that nothing can settle")
	err := r.loop.Boot(func() {
		r.env = binding.New(r.scope, r.settings.Env)
		program := r.realm.Compile(source, r.sourceMap)
		hook := r.realm.Function(bundle.ExportHook, func(call js.Call) goja.Value {
			outcome = r.scope.Adopt(call.Argument(0))
			return goja.Undefined()
		})
		r.realm.Await(r.realm.Invoke(program, nil, hook), func(ok bool, result goja.Value) {
			if !ok {
				outcome = errors.New("uncaught " + r.realm.Describe(result))
			}
		})
	})
	r.code, r.sourceMap = nil, nil
	if err != nil {
		return err
	}
	if outcome == nil {
		r.conn.Signal(wire.Ready, 0, 0)
	}
	return outcome
}

func (r *runner) sayBusy(busy bool) {
	if busy {
		r.conn.Signal(wire.Busy, 0, 0)
	} else {
		r.conn.Signal(wire.Alive, 0, 0)
	}
}

// saySpent goes out ahead of what the turn decided, and in the same write.
func (r *runner) saySpent(cpu time.Duration) {
	_ = r.conn.Send(wire.Spent, 0, 0, &wire.Cost{CPU: cpu}) // fails only if the server is gone
}

func (r *runner) die(reason error) {
	_ = r.conn.Send(wire.Fatal, 0, 0, &wire.Text{Text: loop.Clip(reason.Error())}) // if nobody listens, just go
	r.conn.Flush()
	os.Exit(1)
}
