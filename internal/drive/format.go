package drive

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/ledgestore/ledge/internal/vfs"
)

// format makes a new store. Every drive is labelled before any label says
// Ready, so a crash leaves either a store with all its drives, or one that may
// be formatted again.
func (s *Set) format(paths []string, parity int, restoring bool) error {
	if parity == DefaultParity {
		parity = parityFor(len(paths))
	}
	if parity < 0 || parity >= len(paths) {
		return fmt.Errorf("parity %d does not suit %d drives: it must be from 0 to %d", parity, len(paths), len(paths)-1)
	}
	s.store, s.parity = newStoreID(), parity
	return s.formatAs(roster{Store: s.store, Parity: parity, Restoring: restoring}, paths)
}

func newStoreID() string { return hex.EncodeToString(randomBytes(16)) }

func (s *Set) formatAs(r roster, paths []string) error {
	var drives []*Drive
	for _, path := range paths {
		d, err := s.prepare(path)
		if err != nil {
			return err
		}
		drives = append(drives, d)
		s.drives.Store(&drives)
		r.Members = append(r.Members, member{ID: d.ID, Path: s.recorded(path)})
	}
	if err := All(drives, func(d *Drive) error { return d.label(r) }); err != nil {
		return err
	}
	r.Ready = true
	return s.publish(r)
}

func parityFor(drives int) int {
	switch {
	case drives == 1:
		return 0
	case drives <= 4:
		return 1
	default:
		return 2
	}
}

// prepare makes and locks the folder of a new drive.
func (s *Set) prepare(path string) (*Drive, error) {
	d := &Drive{Path: path, Node: s.node, set: s}
	for d.ID == 0 || withID(s.Drives(), d.ID) != nil || s.roster.member(d.ID) != nil || s.known.Load().has(d.ID) {
		d.ID = ID(binary.BigEndian.Uint32(randomBytes(4)))
	}
	if err := vfs.MkdirAll(s.fs, path); err != nil {
		return nil, fmt.Errorf("make drive: %w", err)
	}
	lock, err := s.fs.Lock(path)
	if err != nil {
		return nil, err
	}
	d.hold(lock)
	return d, nil
}

func (d *Drive) label(r roster) error {
	err := d.change(func() error { return furnish(d.set.fs, d.Path, d.ID, r) })
	if err == nil {
		_, err = d.measure()
	}
	if err != nil {
		return fmt.Errorf("format drive %s: %w", d.Path, err)
	}
	return nil
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}
