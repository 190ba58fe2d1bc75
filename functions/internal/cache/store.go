// Package cache is the server's side of the Cache API: responses in memory,
// kept by Cloudflare's rules, each visible only to the script that put it.
package cache

import (
	"container/list"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Store drops the least recently used entries to stay within its size. An
// entry counts from its first byte until its last reader has gone, so neither
// slow puts nor slow readers can take it past that.
type Store struct {
	now func() time.Time

	mu      sync.Mutex
	free    int64
	entries map[key]*entry
	order   list.List // of *entry, the most recently used first
}

type key struct {
	script string
	wire.CacheKey
}

type entry struct {
	key             key
	head            wire.CacheHead
	blocks          [][]byte // nil for no body
	length          int64
	stored, expires time.Time

	cost    int64
	holders int // its writer, the store and its readers
	place   *list.Element
}

// New returns an empty store of at most size bytes.
func New(size int64, now func() time.Time) *Store {
	return &Store{now: now, free: size, entries: map[key]*entry{}}
}

// Clear drops every entry.
func (s *Store) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.entries {
		s.evict(e)
	}
}

// Forget drops all of a script's entries.
func (s *Store) Forget(script string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k, e := range s.entries {
		if k.script == script {
			s.evict(e)
		}
	}
}

// grow charges more bytes to an entry that is being written, if room can be made.
func (s *Store) grow(e *entry, bytes int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.free < bytes && s.order.Len() > 0 {
		s.evict(s.order.Back().Value.(*entry))
	}
	if s.free < bytes {
		return false
	}
	s.free, e.cost = s.free-bytes, e.cost+bytes
	return true
}

func (s *Store) publish(e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.entries[e.key]; old != nil {
		s.evict(old)
	}
	e.holders++
	s.entries[e.key], e.place = e, s.order.PushFront(e)
}

// hold returns a fresh entry, which must be released, or nil.
func (s *Store) hold(k key) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.fresh(k)
	if e != nil {
		e.holders++
		s.order.MoveToFront(e.place)
	}
	return e
}

func (s *Store) release(e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.letGo(e)
}

func (s *Store) remove(k key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.fresh(k)
	if e != nil {
		s.evict(e)
	}
	return e != nil
}

func (s *Store) fresh(k key) *entry {
	e := s.entries[k]
	if e != nil && !s.now().Before(e.expires) {
		s.evict(e)
		return nil
	}
	return e
}

func (s *Store) evict(e *entry) {
	delete(s.entries, e.key)
	s.order.Remove(e.place)
	s.letGo(e)
}

func (s *Store) letGo(e *entry) {
	if e.holders--; e.holders == 0 {
		s.free += e.cost
	}
}
