package kvstore

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// follower passes the news of a shared store on to caches and watchers. Many
// exchanges are under way at once, so news arrives repeated and out of order.
type follower struct {
	feeds  *feeds
	opened time.Time
	heard  atomic.Int64 // caches know of every commit acknowledged until this long after opened
	owed   atomic.Int64 // and are not to be used unless that is at least this

	mu      sync.Mutex
	place   place
	digest  index.Digest
	unheard []change // by watchers
	gap     bool     // which they have not heard of

	announcing sync.Mutex
	behind     atomic.Bool // watchers have something to hear
}

// place is a position in the feed since its last gap.
type place struct {
	postgres.Position
	era uint64 // above every time that caches were told before that gap
}

// clock times a revision for caches. Unlike a revision, it cannot go back with the database.
func (p place) clock(revision uint64) Revision { return Revision(p.era + revision) }

func (f *follower) now() (place, index.Digest) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.place, f.digest
}

// absorb takes in news that was asked for from a place, and returns the time
// of its head. It fails if that news can no longer be placed: ask again.
func (f *follower) absorb(from place, news *postgres.News, asked time.Time) (at Revision, ok bool) {
	whole := news.Whole()
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case !whole && f.place == from:
		f.place, f.digest = place{news.Head, uint64(from.clock(from.Revision)) + 1}, news.Digest
		f.feeds.caches.publishGap(f.place.clock(news.Head.Revision))
		f.unheard, f.gap = nil, true
		f.behind.Store(true)
	case !whole, f.place.era != from.era:
		return 0, false
	case news.Head.Revision > f.place.Revision:
		keys, ok := news.Since(f.place.Position)
		if !ok {
			return 0, false
		}
		f.place.Position, f.digest = news.Head, news.Digest
		for _, key := range keys {
			f.unheard = append(f.unheard, change{key: key})
		}
		f.feeds.caches.publish(f.unheard[len(f.unheard)-len(keys):], f.place.clock(news.Head.Revision), nil)
		f.behind.Store(true)
	}
	f.heard.Store(max(f.heard.Load(), int64(asked.Sub(f.opened))))
	return f.place.clock(news.Head.Revision), true
}

// knows reports whether caches have heard of every commit acknowledged before t.
func (f *follower) knows(t time.Time) bool {
	heard := f.heard.Load()
	return heard > int64(t.Sub(f.opened)) && heard >= f.owed.Load()
}

// distrust keeps caches out of use until they have heard of every commit so far.
func (f *follower) distrust() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.owed.Store(int64(time.Since(f.opened)))
}

// announce tells watchers all that caches have heard. It is apart from absorb
// because a watcher may read, and so bring more news.
func (f *follower) announce() {
	if !f.behind.Load() {
		return
	}
	f.announcing.Lock()
	defer f.announcing.Unlock()
	f.mu.Lock()
	changes, gap := f.unheard, f.gap
	f.unheard, f.gap = nil, false
	f.mu.Unlock()

	if gap {
		f.feeds.watchers.publishGap(0)
	}
	f.feeds.watchers.publish(changes, 0, nil)

	f.mu.Lock()
	defer f.mu.Unlock()
	f.behind.Store(f.gap || len(f.unheard) > 0)
}
