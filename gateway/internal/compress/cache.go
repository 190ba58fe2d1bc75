package compress

import (
	"container/list"
	"context"
	"io"
	"runtime"
	"sync"
)

// entryBytes is about what an entry costs beside its name and its data.
const entryBytes = 256

// Cache compresses bodies and keeps the most recently used.
type Cache struct {
	slots chan struct{} // visitors get at most half of the processors for compressing

	mu      sync.Mutex
	room    int // bytes
	entries map[variant]*list.Element
	recent  list.List // of entry, the latest first
}

type variant struct {
	name   string
	coding Coding
}

type entry struct {
	variant
	data []byte
}

func (e entry) size() int { return entryBytes + len(e.name) + len(e.data) }

// NewCache returns a cache that holds at most capacity bytes.
func NewCache(capacity int) *Cache {
	return &Cache{
		slots:   make(chan struct{}, max(runtime.GOMAXPROCS(0)/2, 1)),
		room:    capacity,
		entries: map[variant]*list.Element{},
	}
}

// Encode returns source in a coding, and reads it only if it must. A name must
// never stand for two contents. Callers share the result, and must not change it.
func (c *Cache) Encode(ctx context.Context, name string, coding Coding, source io.Reader) ([]byte, error) {
	v := variant{name, coding}
	if data, ok := c.find(v); ok {
		return data, nil
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if data, ok := c.find(v); ok { // whoever had the slot may have wanted the same
		return data, nil
	}
	data, err := coding.encode(source)
	if err == nil {
		c.keep(entry{v, data})
	}
	return data, err
}

func (c *Cache) find(v variant) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.entries[v]
	if !ok {
		return nil, false
	}
	c.recent.MoveToFront(element)
	e, _ := element.Value.(entry)
	return e.data, true
}

func (c *Cache) keep(e entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.entries[e.variant]; ok {
		return
	}
	c.entries[e.variant] = c.recent.PushFront(e)
	for c.room -= e.size(); c.room < 0; {
		oldest, _ := c.recent.Remove(c.recent.Back()).(entry)
		delete(c.entries, oldest.variant)
		c.room += oldest.size()
	}
}
