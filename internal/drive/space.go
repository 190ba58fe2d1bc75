package drive

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Object data stops short of the end of a volume. The rest is for the journal,
// the index and compaction, without which a full store could not delete.
const (
	reserveFraction = 8 // an eighth of the volume,
	minReserveBytes = 4 << 20
	maxReserveBytes = 1 << 30
)

func reserveOf(space vfs.Space) int64 {
	return min(max(space.Total/reserveFraction, minReserveBytes), maxReserveBytes)
}

// CheckRoom fails with ErrNoSpace unless size more bytes leave the reserve whole.
func (d *Drive) CheckRoom(size int64) error {
	// Far from the limit, the last probe's reading is good enough.
	const plenty = 16 << 30
	space := d.Space()
	if space.Free < plenty {
		var err error
		if space, err = d.measure(); err != nil {
			return err
		}
	}
	if reserve := reserveOf(space); space.Free-size < reserve {
		return fmt.Errorf("%w: drive %s has %d MiB free, and %d MiB are kept so that objects can be deleted",
			ErrNoSpace, d.Path, space.Free>>20, reserve>>20)
	}
	return nil
}

func (d *Drive) measure() (vfs.Space, error) {
	space, err := write(d, func() (vfs.Space, error) { return d.set.fs.Space(d.Path) })
	if err == nil {
		d.space.Store(&space)
	}
	return space, err
}
