package drive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
)

// survey finds out what the folders hold at start, changing none of them.
type survey struct {
	set     *Set
	roster  roster // all the labels merged
	source  string // the folder whose label first named the store
	dataErr error  // why DATA has no usable label
	folders []*folder
}

type folder struct {
	path  string
	label label
	lock  io.Closer
	err   error // why it is not a usable drive
}

// run looks at the given paths, and then where the labels say that the other
// drives are.
func (v *survey) run(given []string) error {
	var data label
	data, v.dataErr = readLabel(v.set.fs, v.set.dataDir)
	if errors.Is(v.dataErr, errForeign) {
		return fmt.Errorf("%s: %w", v.set.dataDir, v.dataErr)
	}
	if data.Ready {
		v.roster, v.source = data.roster, v.set.dataDir
	} else if len(given) == 0 {
		given = v.set.defaultPaths()
	}
	for next := given; ; {
		if err := v.visit(next); err != nil {
			return err
		}
		if next = v.unvisited(); len(next) == 0 {
			return nil
		}
	}
}

func (v *survey) unvisited() (paths []string) {
	for _, m := range v.roster.Members {
		path := v.set.resolved(m.Path)
		if m.Stage != removed && v.holding(m.ID) == nil && v.at(path) == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (v *survey) visit(paths []string) error {
	folders := make([]*folder, len(paths))
	Each(len(paths), func(i int) error {
		folders[i] = v.inspect(paths[i])
		return nil
	})
	v.folders = append(v.folders, folders...)
	for _, f := range folders {
		if err := v.admit(f); err != nil {
			return err
		}
	}
	return nil
}

// inspect reads and locks one folder, unless it hangs.
func (v *survey) inspect(path string) *folder {
	done := make(chan *folder, 1)
	go func() {
		f := &folder{path: path}
		if f.label, f.err = readLabel(v.set.fs, path); f.err == nil {
			f.lock, f.err = v.set.fs.Lock(path)
		}
		done <- f
	}()
	select {
	case f := <-done:
		return f
	case <-time.After(v.set.patience):
		go func() { (<-done).unlock() }()
		return &folder{path: path, err: errHung}
	}
}

// admit merges a folder's label, and refuses one that must not be mixed in.
func (v *survey) admit(f *folder) error {
	switch {
	case errors.Is(f.err, errForeign), errors.Is(f.err, vfs.ErrLocked):
		return fmt.Errorf("drive %s: %w", f.path, f.err)
	case f.err != nil, !f.label.Ready && f.label.Store != v.roster.Store:
		return nil // an unfinished formatting has no say
	case f.label.Drive == 0:
		return fmt.Errorf("drive %s: %w: it is a data folder", f.path, errForeign)
	case v.source == "":
		v.roster, v.source = f.label.roster, f.path
	case f.label.Store != v.roster.Store:
		return fmt.Errorf("drive %s: %w: it belongs to store %s, and %s to store %s",
			f.path, errForeign, f.label.Store, v.source, v.roster.Store)
	}
	if first := v.holding(f.label.Drive); first != f {
		return fmt.Errorf("%s and %s are copies of the same drive: leave one out", first.path, f.path)
	}
	v.roster = v.roster.merged(f.label.roster)
	return nil
}

func (v *survey) holding(id ID) *folder {
	return v.find(func(f *folder) bool { return f.err == nil && f.label.Store == v.roster.Store && f.label.Drive == id })
}

func (v *survey) at(path string) *folder {
	return v.find(func(f *folder) bool { return f.path == path })
}

func (v *survey) find(match func(*folder) bool) *folder {
	if i := slices.IndexFunc(v.folders, match); i >= 0 {
		return v.folders[i]
	}
	return nil
}

// requireBlank fails if anything suggests that a store was here.
func (v *survey) requireBlank() error {
	if v.dataErr != nil && !errors.Is(v.dataErr, errAbsent) {
		return fmt.Errorf("the store's record is unreadable, so name its drives with --drive: %w", v.dataErr)
	}
	for _, f := range v.folders {
		if f.err != nil && !errors.Is(f.err, errAbsent) {
			return fmt.Errorf("drive %s is neither empty nor usable: %w", f.path, f.err)
		}
	}
	return nil
}

func (v *survey) paths() []string {
	paths := make([]string, len(v.folders))
	for i, f := range v.folders {
		paths[i] = f.path
	}
	return paths
}

// claim turns the roster into drives, which take over their folders' locks.
func (v *survey) claim(warnUnused bool) (drives []*Drive) {
	for i := range v.roster.Members {
		m := &v.roster.Members[i]
		if m.Stage == removed {
			continue
		}
		d := &Drive{ID: m.ID, Path: v.set.resolved(m.Path), Node: v.set.node, set: v.set}
		d.retiring.Store(m.Stage == retiring)
		if f := v.holding(m.ID); f == nil {
			d.fail(cmp.Or(v.at(d.Path).err, errAbsent))
		} else {
			if f.path != d.Path {
				d.Path, m.Path, m.Moves = f.path, v.set.recorded(f.path), m.Moves+1
			}
			d.hold(f.lock)
			f.lock = nil
		}
		drives = append(drives, d)
	}
	for _, f := range v.folders {
		if warnUnused && !slices.ContainsFunc(drives, func(d *Drive) bool { return d.Path == f.path }) {
			v.set.log.Warn("folder is not one of the store's drives, and is left alone", "path", f.path)
		}
	}
	return drives
}

func (v *survey) release() {
	for _, f := range v.folders {
		f.unlock()
	}
}

func (f *folder) unlock() {
	if f.lock != nil {
		_ = f.lock.Close() // nothing was written through it
		f.lock = nil
	}
}
