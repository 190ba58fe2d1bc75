package loop

import (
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
}

// lane holds calls back so that the server works on at most HostCalls of them.
// Calls that send a body have their own, since they may be waiting for a read of it.
type lane struct {
	sent    int
	waiting []*call
}

func (t *Task) lane(kind wire.Kind) *lane {
	if kind.SendsBody() {
		return &t.senders
	}
	return &t.others
}

// Call asks the server to do something. In a later turn it fills in result,
// which may be nil, and calls done; or never, if the task ends first.
func (t *Task) Call(kind wire.Kind, args, result wire.Message, done func(error)) {
	c := &call{id: t.NextID(), kind: kind, args: args, result: result, done: done}
	if t.calls == nil {
		t.calls = map[uint32]*call{}
	}
	t.calls[c.id] = c
	lane := t.lane(kind)
	lane.waiting = append(lane.waiting, c)
	t.advance(lane)
}

func (t *Task) advance(lane *lane) {
	for lane.sent < limits.HostCalls && len(lane.waiting) > 0 {
		c := lane.waiting[0]
		lane.waiting[0], lane.waiting = nil, lane.waiting[1:]
		lane.sent++
		t.loop.link.Send(c.kind, t.id, c.id, c.args)
	}
}

func (t *Task) reply(f wire.Frame) {
	c := t.calls[f.ID]
	delete(t.calls, f.ID)
	lane := t.lane(c.kind)
	lane.sent--
	t.advance(lane)

	var err error
	switch {
	case f.Kind == wire.Throw:
		var thrown wire.Text
		if err = wire.Decode(f.Payload, &thrown); err == nil {
			err = errors.New(thrown.Text)
		}
	case c.result != nil:
		err = wire.Decode(f.Payload, c.result)
	}
	if chunk, ok := c.result.(*wire.Chunk); ok {
		t.cpuLeft += limits.CPUPerMiB * time.Duration(len(chunk.Data)) / (1 << 20)
	}
	t.loop.turn(t, func() { c.done(err) })
}
