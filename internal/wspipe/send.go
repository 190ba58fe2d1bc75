package wspipe

import (
	"fmt"
	"unicode/utf8"
)

// inbox is what waits for an end, and the account of its memory.
type inbox struct {
	parcels []parcel
	partial parcel // the message that is still arriving
	bytes   int    // with the message that is being delivered
}

type parcel struct {
	Message
	charge charge
}

// charge is what a message counts for, in its inbox and against the quota.
type charge struct {
	bytes    int
	taken    int // from the quota
	releases []func()
}

// behind reports whether so many whole messages wait that their sender should pause.
func (in *inbox) behind() bool { return in.bytes-in.partial.charge.bytes > pauseBytes }

func (in *inbox) pop() parcel {
	next := in.parcels[0]
	if in.parcels[0], in.parcels = (parcel{}), in.parcels[1:]; len(in.parcels) == 0 {
		in.parcels = nil
	}
	return next
}

func (in *inbox) settle(c charge) {
	in.bytes -= c.bytes
	for _, release := range c.releases {
		release()
	}
}

func (in *inbox) dropPartial() {
	in.settle(in.partial.charge)
	in.partial = parcel{}
}

func (in *inbox) clear() {
	in.dropPartial()
	for len(in.parcels) > 0 {
		in.settle(in.pop().charge)
	}
}

// Send queues a message for the other end, or with more set a piece of one, and
// takes over its data. One that passes a limit breaks the socket, and one that
// follows a last message is dropped.
func (e *End) Send(m Message, more bool) {
	e.pipe.mu.Lock()
	defer e.pipe.mu.Unlock()
	to := e.peer
	in := &to.inbox
	switch {
	case to.last != nil:
		return
	case m.Kind.Last():
		to.finish(m)
		return
	case len(in.partial.Data)+len(m.Data) > MessageBytes:
		e.fail(CodeTooLarge, tooLarge())
		return
	case !to.admit(len(m.Data)):
		return
	}
	if len(in.partial.Data) > 0 {
		m.Data = append(in.partial.Data, m.Data...)
	}
	if in.partial.Message = m; more {
		return
	}
	if m.Kind == Text && !utf8.Valid(m.Data) {
		e.fail(CodeNotText, "a text message must be UTF-8")
		return
	}
	in.parcels, in.partial = append(in.parcels, in.partial), parcel{}
	to.wake()
}

func tooLarge() string { return fmt.Sprintf("a message may have at most %d MiB", MessageBytes>>20) }

// admit charges size more bytes to the partial message, or breaks the socket.
func (e *End) admit(size int) bool {
	in, charge := &e.inbox, &e.inbox.partial.charge
	if charge.bytes == 0 {
		size += overheadBytes
	}
	switch total := in.bytes + size; {
	case total > BacklogBytes:
		in.clear()
		e.fail(CodePolicy, fmt.Sprintf("more than %d MiB of messages were waiting to be read", BacklogBytes>>20))
		return false
	case total > freeBytes && charge.bytes+size > charge.taken:
		// A message that grows takes its quota by doubling, as its buffer does.
		more := max(charge.bytes+size-charge.taken, min(charge.taken, MessageBytes-charge.taken))
		release, ok := e.pipe.quota.Take(int64(more))
		if !ok {
			in.clear()
			e.fail(CodeTryLater, "the script's sockets have too many messages waiting")
			return false
		}
		charge.taken, charge.releases = charge.taken+more, append(charge.releases, release)
	}
	in.bytes += size
	charge.bytes += size
	return true
}

// Relay is Send for a message from another pipe. It first waits while the other end is behind.
func (e *End) Relay(m Message) {
	e.pipe.mu.Lock()
	for e.peer.last == nil && e.peer.inbox.behind() {
		e.pipe.drained.Wait()
	}
	e.pipe.mu.Unlock()
	e.Send(m, false)
}

// awaitRoom waits while the other end is behind with e's messages, or e is far
// behind with what may be the answers to them.
func (e *End) awaitRoom() {
	e.pipe.mu.Lock()
	defer e.pipe.mu.Unlock()
	for to := e.peer; to.last == nil && (to.inbox.behind() || e.inbox.bytes > MessageBytes/2); {
		e.pipe.drained.Wait()
	}
}
