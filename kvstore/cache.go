package kvstore

import (
	"context"
	"hash/maphash"
	"sync"
)

const (
	cacheShards = 16

	// cacheUnitBytes is the size of entry that counts once against a capacity.
	// A larger one counts more, so that large values cannot fill memory.
	cacheUnitBytes = 512
)

// Cache holds decoded entries from under one prefix, and is never stale: an
// entry leaves it before a change to that entry can be read anywhere.
type Cache[T any] struct {
	store    *Store
	decode   func(Entry) (T, error)
	stop     func()
	seed     maphash.Seed
	capacity int // of one shard
	shards   [cacheShards]cacheShard[T]
}

type cacheShard[T any] struct {
	mu      sync.RWMutex
	entries map[string]cached[T]
	weight  int
	floor   Revision // a read from before this may have missed a change
}

type cached[T any] struct {
	value  T
	weight int
}

// NewCache returns a cache of about capacity small entries. Callers share the
// values that decode returns, and must not change them.
func NewCache[T any](s *Store, prefix string, capacity int, decode func(Entry) (T, error)) *Cache[T] {
	c := &Cache[T]{store: s, decode: decode, seed: maphash.MakeSeed(), capacity: capacity/cacheShards + 1}
	for i := range c.shards {
		c.shards[i].entries = map[string]cached[T]{}
	}
	c.stop = s.feed.add(&watcher{prefix: prefix, before: c.invalidate})
	return c
}

// Get returns the decoded entry under key, or ErrNotFound.
func (c *Cache[T]) Get(_ context.Context, key string) (T, error) {
	shard := &c.shards[maphash.String(c.seed, key)%cacheShards]
	shard.mu.RLock()
	hit, ok := shard.entries[key]
	shard.mu.RUnlock()
	if ok {
		return hit.value, nil
	}
	entry, at, err := c.store.get(key)
	if err != nil {
		return hit.value, err
	}
	value, err := c.decode(entry)
	if err == nil {
		shard.keep(key, cached[T]{value, 1 + (len(key)+len(entry.Value))/cacheUnitBytes}, at, c.capacity)
	}
	return value, err
}

// Close stops following the store. The cache must not be used afterwards.
func (c *Cache[T]) Close() { c.stop() }

func (c *Cache[T]) invalidate(key []byte, at Revision) {
	shard := &c.shards[maphash.Bytes(c.seed, key)%cacheShards]
	shard.mu.Lock()
	defer shard.mu.Unlock()
	shard.floor = at
	if old, ok := shard.entries[string(key)]; ok {
		shard.weight -= old.weight
		delete(shard.entries, string(key))
	}
}

func (s *cacheShard[T]) keep(key string, entry cached[T], readAt Revision, capacity int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.entries[key]; ok || readAt < s.floor || entry.weight > capacity {
		return
	}
	s.weight += entry.weight
	for victim, old := range s.entries { // at random, which no access pattern can defeat
		if s.weight <= capacity {
			break
		}
		s.weight -= old.weight
		delete(s.entries, victim)
	}
	s.entries[key] = entry
}
