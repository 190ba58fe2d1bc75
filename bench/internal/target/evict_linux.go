package target

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Evict drops the server's files from the page cache, but for pages that it has mapped.
func (d *Daemon) Evict() error {
	unix.Sync() // a dirty page would stay
	return filepath.WalkDir(d.Data(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = evict(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // the server is running
		}
		return err
	})
}

func evict(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}
