package uplink

import (
	"slices"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Take waits for the first frame that is wanted. Those that come before it are
// kept, in order, for Receive.
func (l *Link) Take(wanted func(wire.Frame) bool) wire.Frame {
	if i := slices.IndexFunc(l.skipped, wanted); i >= 0 {
		f := l.skipped[i]
		l.skipped = slices.Delete(l.skipped, i, i+1)
		return f
	}
	for {
		l.Flush()
		switch f := l.read(); {
		case wanted(f):
			return f
		case f.Kind == wire.Ping: // it is the server that is slow
			l.Send(wire.Alive, 0, 0, nil)
		default:
			l.skipped = append(l.skipped, f)
		}
	}
}
