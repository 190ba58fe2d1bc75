package drive

import (
	"errors"
	"fmt"
	"slices"
)

var errUnheard = errors.New("its node has not answered yet")

// directory is one version of the register, as this node uses it.
type directory struct {
	version uint64
	byID    map[ID]*Drive  // nil for one that has left
	nodes   map[string]int // how many drives of each take new data when they work
}

func (dir *directory) has(id ID) bool {
	_, ok := dir.byID[id]
	return ok
}

// lookUp reads the register again before it gives up on an id: another node may
// have written to a drive that has only just joined.
func (s *Set) lookUp(id ID) *Drive {
	if !s.known.Load().has(id) && s.Refresh() != nil {
		unknown := &Drive{ID: id, Path: id.String(), set: s} // away, which is not gone
		unknown.fault.Store(&errUnheard)
		return unknown
	}
	return s.known.Load().byID[id]
}

// Refresh learns of every change to the cluster's drives that was made before
// the call. On a single machine there is none to learn.
func (s *Set) Refresh() error {
	for s.cluster != nil {
		before := s.known.Load()
		r, err := s.cluster.Read()
		if err != nil {
			return fmt.Errorf("read the cluster's drives: %w", err)
		}
		if r.Version == before.version {
			break
		}
		s.mu.Lock()
		current := s.known.Load() == before // or r may be the older of the two
		if current {
			s.follow(r, s.Own())
		}
		s.mu.Unlock()
		if current {
			s.probeRemote(func(d *Drive) bool { return errors.Is(d.Fault(), errUnheard) })
			break
		}
	}
	return nil
}

// amend changes the register, and follows it.
func (s *Set) amend(change func(*Register) error) error { return s.amendWith(s.Own(), change) }

func (s *Set) amendWith(own []*Drive, change func(*Register) error) error {
	r, err := s.cluster.Amend(change)
	if err == nil {
		s.follow(r, own)
	}
	return err
}

// enrol makes a labelled folder one of the cluster's drives. If the register
// cannot be told now, the next start tells it.
func (s *Set) enrol(d *Drive, next roster) error {
	own := append(s.Own(), d)
	err := s.publish(next)
	if err == nil {
		err = s.amendWith(own, func(r *Register) error {
			s.declare(r, own)
			return nil
		})
	}
	if err != nil {
		d.hold(nil)
		return fmt.Errorf("%s joins the cluster when this node next starts: %w", d.Path, err)
	}
	return nil
}

// follow makes the set's drives those of r, given the folders that this node has.
func (s *Set) follow(r Register, own []*Drive) {
	next := &directory{version: r.Version, byID: make(map[ID]*Drive, len(r.Drives)), nodes: map[string]int{}}
	var drives []*Drive
	for _, e := range r.Drives {
		d := s.driveFor(e, own)
		if next.byID[e.ID] = d; d == nil {
			continue
		}
		d.retiring.Store(e.Stage == retiring)
		if drives = append(drives, d); e.Stage == active {
			next.nodes[e.Node]++
		}
	}
	s.known.Store(next)
	s.drives.Store(&drives)
	s.changes.Add(1)
	s.copyStages(r)
	for _, d := range own {
		switch e := r.entry(d.ID); {
		case slices.Contains(drives, d):
		case e != nil && e.Stage == removed && d.verified.Load(): // a replaced one has no folder
			s.letGo(d)
		default:
			d.hold(nil)
		}
	}
}

func (s *Set) driveFor(e entry, own []*Drive) *Drive {
	if e.Stage == removed {
		return nil
	}
	if e.Node == s.node {
		d := withID(own, e.ID)
		if d == nil { // no label here remembers it
			d = &Drive{ID: e.ID, Path: e.Path, Node: e.Node, set: s}
			d.fail(errAbsent)
		}
		return d
	}
	if d := s.known.Load().byID[e.ID]; d != nil && d.Remote() && d.Node == e.Node && d.Path == e.Path {
		return d
	}
	d := &Drive{ID: e.ID, Path: e.Path, Node: e.Node, set: s, peer: s.cluster.Files(e.Node)}
	d.verified.Store(true) // its node checks that on every call
	d.fault.Store(&errUnheard)
	return d
}

// copyStages brings the labels up to date, so that a folder which has left is
// not looked for again.
func (s *Set) copyStages(r Register) {
	var news roster
	for _, m := range s.roster.Members {
		if e := r.entry(m.ID); e != nil && e.Stage > m.Stage {
			news.Members = append(news.Members, member{ID: m.ID, Stage: e.Stage})
		}
	}
	if len(news.Members) > 0 {
		s.publishOrWarn(s.roster.merged(news))
	}
}
