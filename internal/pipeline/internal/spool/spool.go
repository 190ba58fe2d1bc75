// Package spool holds streams so that they can be measured and read in ranges.
// Its files are unlinked as soon as they are made, so a crash leaves nothing.
package spool

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// Errors for a stream that does not fit.
var (
	ErrTooLarge = errors.New("output is too large to spool")
	ErrFull     = errors.New("the spool is full")
)

// Limits bounds a Spool.
type Limits struct {
	FileBytes  int64
	TotalBytes int64         // over all files, kept or in use
	KeptFiles  int           // each may hold a descriptor, or MemoryBytes
	Keep       time.Duration // how long a shared file outlives its last section
}

// DefaultLimits has room for two of the largest objects that one PUT can store.
func DefaultLimits() Limits {
	return Limits{FileBytes: 5 << 30, TotalBytes: 10 << 30, KeptFiles: 256, Keep: 30 * time.Second}
}

// Key identifies a shared file.
type Key [32]byte

// Spool is a bounded set of temporary files.
type Spool struct {
	dir    string
	limits Limits

	mu      sync.Mutex
	used    int64
	kept    map[Key]*File
	filling map[Key]chan struct{} // closed when the attempt ends
}

// New returns a spool that makes its files in dir.
func New(dir string, limits Limits) *Spool {
	return &Spool{dir: dir, limits: limits, kept: map[Key]*File{}, filling: map[Key]chan struct{}{}}
}

// Shared returns the file kept under key, and reads src only if there is none.
// Callers that arrive together get the same file. Each must close it.
func (s *Spool) Shared(ctx context.Context, key Key, src io.Reader) (*File, error) {
	for {
		file, pending := s.claim(key)
		if file != nil {
			return file, nil
		}
		if pending == nil {
			file, err := s.Write(src)
			s.publish(key, file)
			return file, err
		}
		select {
		case <-pending:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// claim returns key's file, or else the attempt to wait for. If it returns
// neither, the attempt is the caller's, who must publish its outcome.
func (s *Spool) claim(key Key) (*File, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if file := s.kept[key]; file != nil {
		file.users++
		return file, nil
	}
	pending := s.filling[key]
	if pending == nil {
		s.filling[key] = make(chan struct{})
	}
	return nil, pending
}

func (s *Spool) publish(key Key, file *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.filling[key])
	delete(s.filling, key)
	if file == nil || len(s.kept) >= s.limits.KeptFiles && !s.evict() {
		return
	}
	s.kept[key] = file
	file.key, file.expires = key, time.Now().Add(s.limits.Keep)
	file.expiry = time.AfterFunc(s.limits.Keep, func() { s.expire(file) })
}

func (s *Spool) expire(file *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch left := time.Until(file.expires); {
	case s.kept[file.key] != file:
	case file.sections > 0:
		file.expiry.Reset(s.limits.Keep)
	case left > 0:
		file.expiry.Reset(left)
	default:
		s.forget(file)
	}
}

// evict forgets the idle file that is closest to expiry, if there is one.
func (s *Spool) evict() bool {
	var oldest *File
	for _, file := range s.kept {
		if file.users == 0 && (oldest == nil || file.expires.Before(oldest.expires)) {
			oldest = file
		}
	}
	if oldest != nil {
		s.forget(oldest)
	}
	return oldest != nil
}

func (s *Spool) forget(file *File) {
	file.expiry.Stop()
	delete(s.kept, file.key)
	s.collect(file)
}

// collect frees a file if nobody can reach it any more.
func (s *Spool) collect(file *File) {
	if file.users > 0 || s.kept[file.key] == file {
		return
	}
	s.used -= file.Size
	if file.disk != nil {
		// Freeing gigabytes is too slow to do under the lock.
		go func() { _ = file.disk.Close() }()
	}
}

func (s *Spool) reserve(n int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.used+n > s.limits.TotalBytes {
		if !s.evict() {
			return ErrFull
		}
	}
	s.used += n
	return nil
}
