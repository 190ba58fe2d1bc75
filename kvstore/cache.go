package kvstore

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"
	"sync"
)

const (
	cacheShards = 16

	// cacheUnitBytes is the size of entry that counts once against a capacity.
	// A larger one counts more, so that large values cannot fill memory.
	cacheUnitBytes = 512
)

// Cache holds decoded entries from under one prefix, and is never stale: an
// entry leaves it before a change to that entry can be read anywhere. In a
// shared store a hit waits to hear what others have committed; see AsOf.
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
	weight int32
	absent bool // which only a shared store remembers, where finding out is slow
}

// NewCache returns a cache of about capacity small entries. Callers share the
// values that decode returns, and must not change them.
func NewCache[T any](s *Store, prefix string, capacity int, decode func(Entry) (T, error)) *Cache[T] {
	c := &Cache[T]{store: s, decode: decode, seed: maphash.MakeSeed(), capacity: capacity/cacheShards + 1}
	for i := range c.shards {
		c.shards[i].entries = map[string]cached[T]{}
	}
	c.stop = s.feeds.caches.add(&listener{prefix: prefix, changed: c.invalidate, missed: c.empty})
	return c
}

// Get returns the decoded entry under key, or ErrNotFound.
func (c *Cache[T]) Get(ctx context.Context, key string) (T, error) {
	shard := &c.shards[maphash.String(c.seed, key)%cacheShards]
	var none T
	hit, ok := shard.find(key)
	if ok && c.store.shared != nil {
		if err := c.store.shared.barrier(ctx); err != nil {
			return none, err
		}
		hit, ok = shard.find(key)
	}
	switch {
	case hit.absent, key == "":
		return none, ErrNotFound
	case ok:
		return hit.value, nil
	}
	return c.load(ctx, shard, strings.Clone(key)) // so that the caller's key can stay on its stack
}

func (c *Cache[T]) load(ctx context.Context, shard *cacheShard[T], key string) (none T, _ error) {
	entry, at, err := c.store.engine.get(ctx, key)
	weight := int32(1 + (len(key)+len(entry.Value))/cacheUnitBytes)
	if err != nil {
		if c.store.shared != nil && errors.Is(err, ErrNotFound) {
			shard.keep(key, cached[T]{weight: weight, absent: true}, at, c.capacity)
		}
		return none, err
	}
	value, err := c.decode(entry)
	if err == nil {
		shard.keep(key, cached[T]{value: value, weight: weight}, at, c.capacity)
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
		shard.weight -= int(old.weight)
		delete(shard.entries, string(key))
	}
}

func (c *Cache[T]) empty(at Revision) {
	for i := range c.shards {
		shard := &c.shards[i]
		shard.mu.Lock()
		shard.entries, shard.weight, shard.floor = map[string]cached[T]{}, 0, at
		shard.mu.Unlock()
	}
}

func (s *cacheShard[T]) find(key string) (cached[T], bool) {
	s.mu.RLock()
	hit, ok := s.entries[key]
	s.mu.RUnlock()
	return hit, ok
}

func (s *cacheShard[T]) keep(key string, entry cached[T], readAt Revision, capacity int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.entries[key]; ok || readAt < s.floor || int(entry.weight) > capacity {
		return
	}
	s.weight += int(entry.weight)
	for victim, old := range s.entries { // at random, which no access pattern can defeat
		if s.weight <= capacity {
			break
		}
		s.weight -= int(old.weight)
		delete(s.entries, victim)
	}
	s.entries[key] = entry
}
