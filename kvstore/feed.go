package kvstore

import (
	"slices"
	"sync"
)

// feed tells watchers what each batch changed.
type feed struct {
	mu       sync.Mutex // held through a delivery, so none follows a stop
	watchers []*watcher
}

type watcher struct {
	prefix string
	before func(key []byte, at Revision) // the change is about to show
	after  func(key string)              // it shows, and is not yet acknowledged
}

// Watch calls fn with every key under prefix that a commit changes, after the
// change can be read and before the commit returns. So fn must be quick, and
// must not commit, watch or stop.
func (s *Store) Watch(prefix string, fn func(key string)) (stop func()) {
	return s.feed.add(&watcher{prefix: prefix, after: fn})
}

func (f *feed) add(w *watcher) (stop func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers = append(f.watchers, w)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.watchers = slices.DeleteFunc(f.watchers, func(other *watcher) bool { return other == w })
	}
}

// publish runs show, which makes changes visible, between the two notices.
func (f *feed) publish(changes []change, at Revision, show func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, w := range f.watchers {
		for _, c := range changes {
			if w.before != nil && w.covers(c.key) {
				w.before(c.key, at)
			}
		}
	}
	show()
	for _, w := range f.watchers {
		for _, c := range changes {
			if w.after != nil && w.covers(c.key) {
				w.after(string(c.key))
			}
		}
	}
}

func (w *watcher) covers(key []byte) bool {
	return len(key) >= len(w.prefix) && string(key[:len(w.prefix)]) == w.prefix
}
