package events

import (
	"slices"
	"weak"
)

// link is how leaders hold a signal from AbortSignal.any. A leader may last as
// long as the isolate, so it keeps a follower alive only while something waits
// for that to abort.
type link struct {
	signal weak.Pointer[Signal]
	pinned *Signal
}

// followers is the links of one leader, in the order that they were made.
type followers struct {
	links   []*link
	sweepAt int
}

const minSweepLinks = 16

// add drops spent links each time that their number has doubled.
func (f *followers) add(l *link) {
	if len(f.links) >= f.sweepAt {
		f.links = slices.DeleteFunc(f.links, func(l *link) bool { return l.waiting() == nil })
		f.sweepAt = 2*len(f.links) + minSweepLinks
	}
	f.links = append(f.links, l)
}

// take empties the list, and returns the signals that have yet to abort.
func (f *followers) take() (signals []*Signal) {
	for _, l := range f.links {
		if s := l.waiting(); s != nil {
			signals = append(signals, s)
		}
	}
	*f = followers{}
	return signals
}

func (l *link) waiting() *Signal {
	if s := l.signal.Value(); s != nil && s.reason == nil {
		return s
	}
	return nil
}

// follow makes s abort when any of the given signals does.
func (s *Signal) follow(given []*Signal) {
	s.link = &link{signal: weak.Make(s)}
	s.target.changed = s.repin
	followed := map[*Signal]bool{}
	for _, signal := range given {
		leaders := signal.leaders
		if signal.link == nil {
			leaders = []*Signal{signal}
		}
		for _, leader := range leaders {
			if !followed[leader] {
				followed[leader], s.leaders = true, append(s.leaders, leader)
				leader.followers.add(s.link)
			}
		}
	}
}

func (s *Signal) repin() {
	if s.link == nil {
		return
	}
	if s.link.pinned = nil; s.reason == nil && (s.steps.members.Len() > 0 || s.target.hears("abort")) {
		s.link.pinned = s
	}
}
