package drive

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Object data stops short of the end of a volume. The rest is for the journal,
// the index and compaction, without which a full store could not delete.
const (
	reserveFraction = 8 // an eighth of the volume,
	minReserveBytes = 4 << 20
	maxReserveBytes = 1 << 30

	// Another program can still fill the volume. Then the ballast is given up,
	// which makes room for some hundreds of commits.
	ballastName  = "ballast"
	ballastBytes = 2 << 20
)

// Claim says how far into the reserve a write may go.
type Claim int

// The claims, weakest first.
const (
	ForData       Claim = iota // leaves all of the reserve
	ForMetadata                // leaves half
	ForCompaction              // leaves a quarter
	ForFreeing                 // leaves a few sectors
)

// floor returns the free space that the claim must leave.
func (s *Set) floor(space vfs.Space, claim Claim) int64 {
	if claim == ForFreeing {
		return 64 << 10
	}
	return (reserveOf(space) + s.setAside.Load()) >> claim
}

func reserveOf(space vfs.Space) int64 {
	return min(max(space.Total/reserveFraction, minReserveBytes), maxReserveBytes)
}

// SetAside adds bytes to every drive's reserve, in place of any added before.
func (s *Set) SetAside(bytes int64) { s.setAside.Store(bytes) }

// Reserve returns the smallest reserve of any drive. Whatever must fit in the
// reserve is sized as a share of it.
func (s *Set) Reserve() int64 {
	reserve := int64(maxReserveBytes)
	for _, d := range s.Drives() {
		if space := d.space.Load(); space != nil {
			reserve = min(reserve, reserveOf(*space))
		}
	}
	return reserve
}

// CheckRoom fails with ErrNoSpace unless claim allows size more bytes.
func (d *Drive) CheckRoom(size int64, claim Claim) error {
	space := d.Space()
	if space.Free-size < d.plenty(space) {
		var err error
		if space, err = d.measure(); err != nil {
			return err
		}
	}
	if floor := d.set.floor(space, claim); space.Free-size < floor {
		return fmt.Errorf("%w: drive %s has %d MiB free, and %d MiB are kept so that objects can be deleted",
			ErrNoSpace, d, space.Free>>20, floor>>20)
	}
	return nil
}

// plenty returns the free space from which the last probe's reading is good
// enough. A new one from another node costs a round trip, and no journal there
// depends on the reserve.
func (d *Drive) plenty(space vfs.Space) int64 {
	if d.Remote() {
		return reserveOf(space) + 1<<30
	}
	return 8<<30 + d.set.setAside.Load()
}

func (d *Drive) measure() (vfs.Space, error) {
	space, err := write(d, func() (vfs.Space, error) { return d.fs().Space(d.path("")) })
	if err == nil {
		d.space.Store(&space)
	}
	return space, err
}

// LoadBallast makes sure of the ballast file on each drive with ample room for it.
func (s *Set) LoadBallast() {
	if s.cluster != nil { // which has no journal to make room for
		return
	}
	for _, d := range s.usable() {
		d.loadBallast()
	}
}

func (d *Drive) loadBallast() {
	if d.ballasted.Load() || d.CheckRoom(ballastBytes, ForData) != nil {
		return
	}
	noise := make([]byte, ballastBytes)
	err := d.change(func() error {
		f, err := d.set.fs.Create(d.path(ballastName), vfs.Cached)
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		if err != nil {
			return err
		}
		rand.Read(noise) // zeros take no room on a volume that compresses
		_, err = f.WriteAt(noise, 0)
		return errors.Join(err, f.Close())
	})
	d.ballasted.Store(err == nil)
}

// DropBallast frees the ballast of every drive that is nearly full, and reports
// whether that made any room.
func (s *Set) DropBallast() (freed bool) {
	var full []*Drive // found first, since drives may share a volume
	for _, d := range s.usable() {
		if errors.Is(d.CheckRoom(ballastBytes, ForFreeing), ErrNoSpace) {
			full = append(full, d)
		}
	}
	for _, d := range full {
		d.ballasted.Store(false)
		if _, err := read(d, func() (bool, error) { return true, s.fs.Remove(d.path(ballastName)) }); err == nil {
			s.log.Warn("the disk is full, so its ballast was freed to let deletes through", "drive", d.Path)
			freed = true
		}
	}
	return freed
}
