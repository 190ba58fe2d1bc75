package kvstore

import (
	"slices"
	"sync"
)

// feeds are the two audiences of a change. Caches hear before it can be read,
// and watchers afterwards.
type feeds struct{ caches, watchers feed }

// feed tells its listeners what has changed.
type feed struct {
	mu        sync.Mutex // held through a delivery, so none follows a stop
	listeners []*listener
}

// listener may lack either function.
type listener struct {
	prefix  string
	changed func(key []byte, at Revision)
	missed  func(at Revision) // anything may have changed
}

// Watch calls fn with every key under prefix that a commit changes, after the
// change can be read and before the commit returns. So fn must be quick, and
// must not commit, sync, watch or stop.
//
// Of another process's commit, fn hears within a poll of the feed, and before
// any later Sync returns, unless WatchGaps hears instead.
func (s *Store) Watch(prefix string, fn func(key string)) (stop func()) {
	return s.feeds.watchers.add(&listener{prefix: prefix, changed: func(key []byte, _ Revision) { fn(string(key)) }})
}

// WatchGaps calls fn, under the rules of Watch, when any key may have changed
// unheard: the process fell too far behind a shared store's feed, or the
// database was put back to an earlier state.
func (s *Store) WatchGaps(fn func()) (stop func()) {
	return s.feeds.watchers.add(&listener{missed: func(Revision) { fn() }})
}

func (f *feed) add(l *listener) (stop func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listeners = append(f.listeners, l)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.listeners = slices.DeleteFunc(f.listeners, func(other *listener) bool { return other == l })
	}
}

// publish tells of changes. Before any listener can join, it runs show, if there is one.
func (f *feed) publish(changes []change, at Revision, show func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, l := range f.listeners {
		for _, c := range changes {
			if l.changed != nil && l.covers(c.key) {
				l.changed(c.key, at)
			}
		}
	}
	if show != nil {
		show()
	}
}

func (f *feed) publishGap(at Revision) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, l := range f.listeners {
		if l.missed != nil {
			l.missed(at)
		}
	}
}

func (l *listener) covers(key []byte) bool {
	return len(key) >= len(l.prefix) && string(key[:len(l.prefix)]) == l.prefix
}
