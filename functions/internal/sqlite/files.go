package sqlite

import (
	"fmt"

	"github.com/ncruces/go-sqlite3/vfs"
)

// files is all the file system that one database's SQLite has.
type files struct {
	main  mainFile
	space space

	subjournal *tempFile // which undoes statements and savepoints, or nil
}

// name is its key in the library's registry, which is the whole process's.
func (f *files) name() string { return fmt.Sprintf("ledge%p", f) }

func (f *files) Open(_ string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if flags&vfs.OPEN_MAIN_DB != 0 {
		return &f.main, flags, nil
	}
	file := &tempFile{space: &f.space}
	if flags&vfs.OPEN_SUBJOURNAL != 0 {
		f.subjournal = file
	}
	return file, flags, nil
}

// endTransaction empties the subjournal, which SQLite would keep for as long as its lock.
func (f *files) endTransaction() {
	if f.subjournal != nil {
		f.subjournal.keep(0)
	}
}

// No journal outlives its connection, so there is never one to find or delete.
func (*files) Access(string, vfs.AccessFlag) (bool, error) { return false, nil }
func (*files) Delete(string, bool) error                   { return nil }
func (*files) FullPathname(name string) (string, error)    { return name, nil }

// private is what a file needs if it has one user and no disk.
type private struct{}

func (private) Sync(vfs.SyncFlag) error          { return nil }
func (private) Lock(vfs.LockLevel) error         { return nil }
func (private) Unlock(vfs.LockLevel) error       { return nil }
func (private) CheckReservedLock() (bool, error) { return false, nil }
func (private) SectorSize() int                  { return 0 }

func (private) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return vfs.IOCAP_SAFE_APPEND | vfs.IOCAP_SEQUENTIAL | vfs.IOCAP_POWERSAFE_OVERWRITE
}
