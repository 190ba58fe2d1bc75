// Package simfs is a hostile file system in memory, for tests. It keeps only
// the promises that POSIX makes: whatever was not synced may be lost, torn or
// reordered when the power is cut, and any call may fail.
package simfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Op names a kind of call.
type Op string

// The calls that a Hook sees.
const (
	Create  Op = "create"
	Open    Op = "open"
	Mkdir   Op = "mkdir"
	Remove  Op = "remove"
	Rename  Op = "rename"
	List    Op = "list"
	SyncDir Op = "syncdir"
	Lock    Op = "lock"
	Stat    Op = "stat"
	Read    Op = "read"
	Write   Op = "write"
	Sync    Op = "sync"
)

// Hook runs before each call, and may block it or fail it.
type Hook func(op Op, path string) error

// ErrSkip, from a Hook, makes a sync report success and do nothing.
var ErrSkip = errors.New("skip the sync")

// FS implements vfs.FS. Each folder directly under the root is a volume.
type FS struct {
	mu       sync.Mutex
	root     *node
	hook     Hook
	boot     int // handles from an earlier boot are dead
	locks    map[*node]bool
	capacity map[string]int64 // by volume
	unplug   map[string]*node // volumes that are away
}

// node is a file or a folder.
type node struct {
	*content

	entries map[string]*node // nil for a file
	durable map[string]*node
	pending []entryChange // since the folder was synced
}

// entryChange reaches the disk whole or not at all.
type entryChange struct {
	unlink, link string
	target       *node
}

// New returns an empty file system.
func New() *FS {
	return &FS{root: newFolder(), locks: map[*node]bool{}, capacity: map[string]int64{}, unplug: map[string]*node{}}
}

func newFolder() *node { return &node{entries: map[string]*node{}, durable: map[string]*node{}} }

// SetHook replaces the hook; nil removes it.
func (f *FS) SetHook(hook Hook) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hook = hook
}

func (f *FS) ask(op Op, path string) error {
	f.mu.Lock()
	hook := f.hook
	f.mu.Unlock()
	if hook == nil {
		return nil
	}
	return hook(op, path)
}

// call runs fn under the lock, if the hook agrees.
func (f *FS) call(op Op, path string, fn func() error) error {
	err := f.ask(op, path)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		err = fn()
	}
	if err == nil || errors.Is(err, ErrSkip) {
		return nil
	}
	return &fs.PathError{Op: string(op), Path: path, Err: err}
}

func (f *FS) find(path string) *node {
	n := f.root
	for name := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		if name != "" && n != nil {
			n = n.entries[name]
		}
	}
	return n
}

// inFolder runs fn on the folder at dir.
func (f *FS) inFolder(op Op, path, dir string, fn func(folder *node) error) error {
	return f.call(op, path, func() error {
		if folder := f.find(dir); folder != nil && folder.entries != nil {
			return fn(folder)
		}
		return syscall.ENOENT
	})
}

func (n *node) change(c entryChange) {
	c.applyTo(n.entries)
	n.pending = append(n.pending, c)
}

func (c entryChange) applyTo(entries map[string]*node) {
	delete(entries, c.unlink)
	if c.target != nil {
		entries[c.link] = c.target
	}
}

func (f *FS) add(op Op, path string, n *node) error {
	return f.inFolder(op, path, filepath.Dir(path), func(folder *node) error {
		if f.find(path) != nil {
			return syscall.EEXIST
		}
		folder.change(entryChange{link: filepath.Base(path), target: n})
		return nil
	})
}

// Create implements vfs.FS.
func (f *FS) Create(name string, mode vfs.Mode) (vfs.File, error) {
	n := &node{content: &content{}}
	if err := f.add(Create, name, n); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return &file{fs: f, path: name, node: n, boot: f.boot, direct: mode != vfs.Cached}, nil
}

// Open implements vfs.FS.
func (f *FS) Open(name string, mode vfs.Mode) (opened vfs.File, err error) {
	err = f.call(Open, name, func() error {
		n := f.find(name)
		if n == nil || n.content == nil {
			return syscall.ENOENT
		}
		opened = &file{fs: f, path: name, node: n, boot: f.boot, direct: mode == vfs.Direct}
		return nil
	})
	return opened, err
}

// Mkdir implements vfs.FS.
func (f *FS) Mkdir(name string) error { return f.add(Mkdir, name, newFolder()) }

// Remove implements vfs.FS.
func (f *FS) Remove(name string) error { return f.move(Remove, name, "") }

// Rename implements vfs.FS, within one folder.
func (f *FS) Rename(from, to string) error { return f.move(Rename, from, filepath.Base(to)) }

func (f *FS) move(op Op, path, to string) error {
	return f.inFolder(op, path, filepath.Dir(path), func(folder *node) error {
		c := entryChange{unlink: filepath.Base(path), link: to}
		n := folder.entries[c.unlink]
		if n == nil {
			return syscall.ENOENT
		}
		if to != "" {
			c.target = n
		}
		folder.change(c)
		return nil
	})
}

// List implements vfs.FS.
func (f *FS) List(dir string) (names []string, err error) {
	err = f.inFolder(List, dir, dir, func(folder *node) error {
		names = slices.Sorted(maps.Keys(folder.entries))
		return nil
	})
	return names, err
}

// SyncDir implements vfs.FS.
func (f *FS) SyncDir(dir string) error {
	return f.inFolder(SyncDir, dir, dir, func(folder *node) error {
		folder.durable, folder.pending = maps.Clone(folder.entries), nil
		return nil
	})
}

// Lock implements vfs.FS.
func (f *FS) Lock(dir string) (lock io.Closer, err error) {
	err = f.inFolder(Lock, dir, dir, func(folder *node) error {
		if f.locks[folder] {
			return vfs.ErrLocked
		}
		f.locks[folder], lock = true, folderLock{f, f.locks, folder}
		return nil
	})
	return lock, err
}

type folderLock struct {
	fs     *FS
	locks  map[*node]bool // of the boot that took it
	folder *node
}

func (l folderLock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	delete(l.locks, l.folder)
	return nil
}
