package segment

import (
	"container/list"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// maxOpenFiles bounds the shard files kept open for reading. It leaves room for
// connections under the smallest common limit, 1,024.
const maxOpenFiles = 384

type fileKey struct {
	segment uint64
	shard   int
	drive   drive.ID
}

// openFile is a shard file in the cache. It is closed once it has left the
// cache and its last user has released it.
type openFile struct {
	*drive.File
	key   fileKey
	users int
	place *list.Element // nil once it has left
}

// fileCache keeps the most recently read shard files open.
type fileCache struct {
	mu     sync.Mutex
	byKey  map[fileKey]*openFile
	recent *list.List // newest first
	drops  uint64     // calls of Forget
}

func newFileCache() fileCache {
	return fileCache{byKey: map[fileKey]*openFile{}, recent: list.New()}
}

// open returns a shard's file, which the caller must release.
func (s *Store) open(l Layout, shard int) (*openFile, error) {
	key := fileKey{l.ID, shard, l.Drives[shard]}
	cached, drops := s.files.lookup(key)
	if cached != nil {
		return cached, nil
	}
	d := s.drives.Drive(key.drive)
	if d == nil {
		return nil, errDriveGone
	}
	file, err := d.Open(l.name(), vfs.Cached)
	if err != nil {
		return nil, err
	}
	f := &openFile{File: file, key: key, users: 1}
	s.files.insert(f, drops)
	s.files.shrink(maxOpenFiles)
	return f, nil
}

func (c *fileCache) lookup(key fileKey) (f *openFile, drops uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f = c.byKey[key]; f != nil {
		f.users++
		c.recent.MoveToFront(f.place)
	}
	return f, c.drops
}

// insert caches f, unless its name may have been given to a new file meanwhile.
func (c *fileCache) insert(f *openFile, drops uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey[f.key] == nil && c.drops == drops {
		c.byKey[f.key], f.place = f, c.recent.PushFront(f)
	}
}

func (c *fileCache) release(f *openFile) {
	c.mu.Lock()
	f.users--
	last := f.users == 0 && f.place == nil
	c.mu.Unlock()
	if last {
		f.Close()
	}
}

// Forget closes the files of segments that were removed, replaced or have failed.
func (s *Store) Forget(segments ...uint64) {
	if len(segments) == 0 {
		return
	}
	var idle []*openFile
	c := &s.files
	c.mu.Lock()
	c.drops++
	for key, f := range c.byKey {
		if slices.Contains(segments, key.segment) {
			idle = c.evict(f, idle)
		}
	}
	c.mu.Unlock()
	closeFiles(idle)
}

func (c *fileCache) shrink(size int) {
	var idle []*openFile
	c.mu.Lock()
	for c.recent.Len() > size {
		idle = c.evict(c.recent.Back().Value.(*openFile), idle)
	}
	c.mu.Unlock()
	closeFiles(idle)
}

// evict takes f out of the cache, and adds it to idle if nobody is using it.
func (c *fileCache) evict(f *openFile, idle []*openFile) []*openFile {
	c.recent.Remove(f.place)
	delete(c.byKey, f.key)
	if f.place = nil; f.users == 0 {
		idle = append(idle, f)
	}
	return idle
}

func closeFiles(files []*openFile) {
	for _, f := range files {
		f.Close()
	}
}
