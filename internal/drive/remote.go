package drive

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Resolve returns the path of a file that another node names. Only the segments
// of a working drive can be reached, and the drive's folder to measure it.
func (s *Set) Resolve(name string) (string, error) {
	digits, rest, _ := strings.Cut(name, "/")
	dir, file, _ := strings.Cut(rest, "/")
	id, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || rest != "" && dir != SegmentsDir || strings.Contains(file, "/") || file == ".." {
		return "", fmt.Errorf("%.100q is not among a drive's segments", name)
	}
	d := s.known.Load().byID[ID(id)]
	if d == nil || d.Remote() {
		return "", fmt.Errorf("drive %s is not on this node", ID(id))
	}
	if err := d.Fault(); err != nil { // as text: a missing drive must not pass for a missing file
		return "", errors.New(err.Error())
	}
	if !d.verified.Load() { // the set has closed
		return "", vfs.ErrUnreachable
	}
	return filepath.Join(d.Path, rest), nil
}

// Heard looks at the register and at a node's drives now, and not at the next
// probe, because the node has started or has changed something.
func (s *Set) Heard(node string) error {
	err := s.Refresh()
	s.probeRemote(func(d *Drive) bool { return d.Node == node && !d.Online() })
	return err
}

func (s *Set) announce() {
	if s.cluster != nil {
		s.cluster.Announce()
	}
}

// loseNode takes all of a node's drives offline, so that nobody waits to find
// out about each.
func (s *Set) loseNode(node string, cause error) {
	lost := 0
	for _, d := range s.Drives() {
		if d.Remote() && d.Node == node && d.fault.Swap(&cause) == nil {
			lost++
		}
	}
	if lost > 0 {
		s.changes.Add(1)
		s.log.Error("a node's drives are offline", "node", node, "drives", lost, "cause", cause)
	}
}

func (s *Set) probeRemote(due func(*Drive) bool) {
	drives := slices.DeleteFunc(slices.Clone(s.Drives()), func(d *Drive) bool { return !d.Remote() || !due(d) })
	_ = All(drives, func(d *Drive) error { // each drive keeps its own fault
		d.probeRemote()
		return nil
	})
}

// probeRemote leaves the label to the drive's own node, which answers only for
// a drive that passes its probes. Probation is for a drive that failed real
// work: one whose node was away is back as soon as that answers.
func (d *Drive) probeRemote() {
	d.probing.Lock()
	defer d.probing.Unlock()
	fault := d.Fault()
	first := errors.Is(fault, errUnheard)
	switch {
	case fault == nil:
		d.probation.passed()
	case first, errors.Is(fault, vfs.ErrUnreachable):
		d.probation = probation{}
	case !d.probation.served():
		return
	}
	space, err := guard(d, func() (vfs.Space, error) { return d.peer.Space(d.path("")) })
	if err == nil {
		d.space.Store(&space)
	}
	switch {
	case errors.Is(err, vfs.ErrUnreachable):
		d.set.loseNode(d.Node, err)
	case err != nil:
		d.fail(err)
	case first:
		d.fault.Store(nil)
		d.set.changes.Add(1)
	case fault != nil:
		d.readmit()
	}
}
