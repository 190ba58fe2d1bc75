package loop

import (
	"cmp"
	"errors"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// call is a host call that has not been answered.
type call struct {
	id           uint32
	kind         wire.Kind
	args, result wire.Message
	done         func(error)
	section      *Section
	visit        uint32 // that it is made for, or zero
	lane         *lane  // or nil, if it need not wait its turn
	direct       bool
}

// lane holds calls back so that the server works on only so many of them. Calls
// that send a body have their own, since they may be waiting for a read of it. So
// do calls to other code, where one may be waiting for the next, as at a lock.
type lane struct {
	sent    int
	waiting []*call
}

func (t *Task) lane(kind wire.Kind, args wire.Message) *lane {
	fetch, _ := args.(*wire.Subrequest)
	switch {
	case kind == wire.CallInvoke, fetch != nil && fetch.Object != nil:
		return &t.visitors
	case kind.SendsBody():
		return &t.senders
	}
	return &t.others
}

// Call asks the server to do something. In a later turn it fills in result,
// which may be nil, and calls done; or never, if the task ends first.
func (t *Task) Call(kind wire.Kind, args, result wire.Message, done func(error)) {
	c := t.newCall(kind, args, result, done)
	c.lane = t.lane(kind, args)
	c.lane.waiting = append(c.lane.waiting, c)
	t.advance(c.lane)
}

// Listen is Call for what may take for ever, such as a socket's next bytes, and
// so must not keep other calls waiting.
func (t *Task) Listen(kind wire.Kind, args, result wire.Message, done func(error)) {
	t.Send(kind, t.newCall(kind, args, result, done).id, args)
}

func (t *Task) newCall(kind wire.Kind, args, result wire.Message, done func(error)) *call {
	c := &call{id: t.NextID(), kind: kind, args: args, result: result, done: done, section: t.Section()}
	if v := t.loop.visit; v != nil && v.task == t {
		c.visit = v.id
	}
	if t.calls == nil {
		t.calls = map[uint32]*call{}
	}
	t.calls[c.id] = c
	return c
}

func (t *Task) advance(lane *lane) {
	width := limits.HostCalls
	if t.resident != nil || lane == &t.visitors {
		width = limits.ObjectCalls
	}
	for lane.sent < width && len(lane.waiting) > 0 {
		c := lane.waiting[0]
		lane.waiting[0], lane.waiting = nil, lane.waiting[1:]
		lane.sent++
		t.attribute(c)
		t.Send(c.kind, c.id, c.args)
	}
}

func (t *Task) reply(f wire.Frame) {
	c := t.calls[f.ID]
	delete(t.calls, f.ID)
	if c.lane != nil {
		c.lane.sent--
		t.advance(c.lane)
	}

	var err error
	switch {
	case f.Kind == wire.Throw:
		var thrown wire.Text
		if err = wire.Decode(f.Payload, &thrown); err == nil {
			err = errors.New(thrown.Text)
		}
	case f.Kind == wire.Refused:
		fault := &wire.Fault{}
		err = cmp.Or(wire.Decode(f.Payload, fault), error(fault))
	case c.result != nil:
		err = wire.Decode(f.Payload, c.result)
	}
	if chunk, ok := c.result.(*wire.Chunk); ok {
		t.cpuLeft += limits.CPUPerMiB * time.Duration(len(chunk.Data)) / (1 << 20)
	}
	if c.direct {
		t.touch()
		c.done(err)
	} else {
		t.admit(c.section, func() { c.done(err) })
	}
}
