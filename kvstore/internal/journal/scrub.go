package journal

import (
	"errors"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// Scrub reads every copy of every file from its disk, and replaces those that
// are damaged. It returns how many were. No snapshot may be in progress.
func (j *Journal) Scrub() (bad int, err error) {
	j.mu.Lock()
	err = j.roll(nil) // so that every record is in a closed file
	files := j.files
	j.mu.Unlock()

	sound := map[string][]drive.ID{}
	for _, f := range files {
		sound[f.name()] = slices.DeleteFunc(slices.Clone(f.On), func(id drive.ID) bool {
			d := j.drives.Drive(id)
			return d == nil || j.read(f, []*drive.Drive{d}, vfs.Direct, func(uint64, []byte) error { return nil }) != nil
		})
		bad += len(f.On) - len(sound[f.name()])
	}
	if bad == 0 || errors.Is(err, drive.ErrReadOnly) {
		return bad, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return bad, j.roll(func(files []file) []file {
		for i, f := range files {
			if on, ok := sound[f.name()]; ok {
				files[i].On = on
			}
		}
		return files
	})
}
