package simfs

import (
	"errors"
	"io"
	"syscall"
)

const pageBytes = 4096

// content is a file's bytes, as programs see them and as the disk has them.
type content struct {
	cached, stored []byte
	dirty          map[int]bool // pages
}

func (c *content) write(p []byte, offset int) {
	c.cached = resized(c.cached, max(len(c.cached), offset+len(p)))
	copy(c.cached[offset:], p)
	if c.dirty == nil {
		c.dirty = map[int]bool{}
	}
	for page := offset / pageBytes; page*pageBytes < offset+len(p); page++ {
		c.dirty[page] = true
	}
}

func (c *content) sync() {
	c.stored = resized(c.stored, len(c.cached))
	for page := range c.dirty {
		copy(pageOf(c.stored, page), pageOf(c.cached, page))
	}
	clear(c.dirty)
}

func pageOf(data []byte, page int) []byte {
	return data[min(len(data), page*pageBytes):min(len(data), (page+1)*pageBytes)]
}

func resized(data []byte, size int) []byte {
	if size <= len(data) {
		return data[:size]
	}
	return append(data, make([]byte, size-len(data))...)
}

type file struct {
	fs     *FS
	path   string
	node   *node
	boot   int
	direct bool
}

func (h *file) call(op Op, fn func() error) error {
	return h.fs.call(op, h.path, func() error {
		if h.boot != h.fs.boot || h.fs.unplug[volumeOf(h.path)] != nil {
			return syscall.EIO
		}
		return fn()
	})
}

func (h *file) misaligned(p []byte, offset int64) bool {
	return h.direct && (offset%pageBytes != 0 || len(p)%pageBytes != 0)
}

func (h *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = h.call(Read, func() error {
		if h.misaligned(p, offset) {
			return syscall.EINVAL
		}
		n = copy(p, h.node.cached[min(int(offset), len(h.node.cached)):])
		return nil
	})
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// ReadCached declines, so that every read can be made to hang.
func (h *file) ReadCached([]byte, int64) bool { return false }

func (h *file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = h.call(Write, func() error {
		if h.misaligned(p, offset) {
			return syscall.EINVAL
		}
		room := h.fs.free(volumeOf(h.path)) + int64(len(h.node.cached)) - offset
		if n = int(min(int64(len(p)), max(room, 0))); n > 0 {
			h.node.write(p[:n], int(offset))
		}
		if n < len(p) {
			return syscall.ENOSPC
		}
		return nil
	})
	return n, err
}

// Sync behaves as Linux does on failure: the pages are marked clean, still read
// as written, and never reach the disk.
func (h *file) Sync() error {
	err := h.call(Sync, func() error {
		h.node.sync()
		if !h.fs.linked(h) {
			return syscall.ENOENT
		}
		return nil
	})
	if errors.Is(err, syscall.EIO) {
		h.fs.mu.Lock()
		defer h.fs.mu.Unlock()
		clear(h.node.dirty)
	}
	return err
}

func (h *file) Size() (size int64, err error) {
	err = h.call(Stat, func() error {
		size = int64(len(h.node.cached))
		return nil
	})
	return size, err
}

func (h *file) Close() error { return nil }
