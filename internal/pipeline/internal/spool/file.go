package spool

import (
	"bytes"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// MemoryBytes is the size up to which a file never touches the disk.
const MemoryBytes = 64 << 10

// File is a finished stream.
type File struct {
	Size int64
	MD5  string // in hex

	spool  *Spool
	memory []byte
	disk   *os.File

	scrambler scrambler
	toDisk    io.Writer

	// Guarded by spool.mu.
	users, sections int
	key             Key
	expires         time.Time
	expiry          *time.Timer
}

// Write reads src to its end into a file that only the caller has, and must close.
func (s *Spool) Write(src io.Reader) (*File, error) {
	file := &File{spool: s, users: 1}
	digest := md5.New()
	if _, err := io.Copy(io.MultiWriter(filler{file}, digest), src); err != nil {
		file.Close()
		return nil, err
	}
	file.MD5 = hex.EncodeToString(digest.Sum(nil))
	return file, nil
}

type filler struct{ *File }

func (f filler) Write(p []byte) (int, error) {
	n := int64(len(p))
	if limit := f.spool.limits.FileBytes; f.Size+n > limit {
		return 0, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
	}
	if err := f.spool.reserve(n); err != nil {
		return 0, err
	}
	if f.Size += n; f.Size <= MemoryBytes {
		f.memory = append(f.memory, p...)
		return len(p), nil
	}
	if f.disk == nil {
		if err := f.moveToDisk(); err != nil {
			return 0, fmt.Errorf("make a spool file: %w", err)
		}
	}
	return f.toDisk.Write(p)
}

func (f *File) moveToDisk() (err error) {
	if dir := f.spool.dir; dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if f.disk, err = os.CreateTemp(f.spool.dir, "spool-"); err != nil {
		return err
	}
	if err := os.Remove(f.disk.Name()); err != nil {
		return err
	}
	if f.scrambler, err = newScrambler(); err != nil {
		return err
	}
	f.toDisk = f.scrambler.writer(f.disk)
	_, err = f.toDisk.Write(f.memory)
	f.memory = nil
	return err
}

// Close gives up the caller's use of the file. Open sections stay readable.
func (f *File) Close() {
	f.spool.mu.Lock()
	defer f.spool.mu.Unlock()
	f.users--
	f.spool.collect(f)
}

// Section returns a reader of part of the file. Reading a shared file, unlike
// merely measuring it, makes the spool keep it longer.
func (f *File) Section(offset, length int64) io.ReadCloser {
	f.spool.mu.Lock()
	defer f.spool.mu.Unlock()
	f.users++
	f.sections++
	if f.disk == nil {
		return &section{Reader: io.NewSectionReader(bytes.NewReader(f.memory), offset, length), file: f}
	}
	return &section{Reader: f.scrambler.reader(f.disk, offset, length), file: f}
}

type section struct {
	io.Reader
	file *File
	once sync.Once
}

func (s *section) Close() error {
	s.once.Do(func() {
		f := s.file
		f.spool.mu.Lock()
		f.sections--
		f.expires = time.Now().Add(f.spool.limits.Keep)
		f.spool.mu.Unlock()
		f.Close()
	})
	return nil
}
