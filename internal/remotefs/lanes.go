package remotefs

import (
	"io"
	"slices"
	"sync"
	"time"
)

const (
	maxLaneReadBytes = maxFrameBytes - maxHeadBytes

	// A stream holds buffers at both ends, so they are few and soon let go.
	maxLanes     = 32
	laneIdleTime = 2 * time.Second
)

// lanes are streams that are kept for small reads, one at a time on each. Most
// of what such a read costs as a Call is in beginning and ending the exchange.
type lanes struct {
	mu   sync.Mutex
	idle []*lane // the latest last, so that those which are not needed expire
	busy int
}

type lane struct {
	stream io.ReadWriteCloser // nil until it is first used
	expiry *time.Timer
}

// read returns the reply to a read, which may be in room.
func (c *FS) read(req request, room []byte) ([]byte, error) {
	message := req.encode()
	for req.length <= maxLaneReadBytes {
		l := c.lanes.take()
		if l == nil {
			break
		}
		reply, stale, err := l.exchange(c.Dial, message)
		if c.lanes.put(l, err == nil); !stale {
			return reply, err
		}
	}
	return c.Call(message, room)
}

// exchange reports a stream that broke while it was idle as stale. That says
// nothing of how the server is now, and the request has not reached it.
func (l *lane) exchange(dial func() (io.ReadWriteCloser, error), request []byte) (reply []byte, stale bool, err error) {
	used := l.stream != nil
	if !used {
		if l.stream, err = dial(); err != nil {
			return nil, false, err
		}
	}
	if err := send(l.stream, request, nil); err != nil {
		return nil, used, err
	}
	reply, err = receive(l.stream)
	return reply, false, err
}

// take returns nil if all the lanes are busy.
func (p *lanes) take() *lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.busy == maxLanes {
		return nil
	}
	p.busy++
	last := len(p.idle) - 1
	if last < 0 {
		return new(lane)
	}
	l := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	return l
}

func (p *lanes) put(l *lane, sound bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.busy--; !sound {
		l.close()
		return
	}
	if p.idle = append(p.idle, l); l.expiry == nil {
		l.expiry = time.AfterFunc(laneIdleTime, func() { p.expire(l) })
	} else {
		l.expiry.Reset(laneIdleTime)
	}
}

// expire leaves a lane that is in use, since put starts its time again.
func (p *lanes) expire(l *lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, l); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		l.close()
	}
}

func (l *lane) close() {
	if l.stream != nil {
		_ = l.stream.Close() // it has changed nothing
	}
}
