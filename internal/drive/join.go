package drive

import (
	"errors"
	"fmt"
)

// ErrClustered refuses to open a node's drives without its cluster.
var ErrClustered = errors.New("these drives belong to a cluster, whose database has their metadata: start with --metadata")

// Join opens this node's drives, formatting them if they are blank, enters them
// in the register and adds everybody else's. A store that stood alone must have
// had its metadata copied to the cluster: it never opens alone again.
func Join(cfg Config, id Identity, node string, cluster Cluster) (*Set, error) {
	s, err := open(cfg, func(s *Set, cfg Config) error {
		s.store, s.parity, s.node, s.edge, s.cluster = id.Store, id.Parity, node, cfg.Edge, cluster
		if err := s.assembleNode(cfg); err != nil {
			return err
		}
		err := s.amend(func(r *Register) error {
			s.declare(r, s.Own())
			return nil
		})
		if err == nil {
			s.hangUp = cluster.Serve(s)
		}
		return err
	})
	if err == nil && !cfg.Edge {
		cluster.Announce()
	}
	return s, err
}

func (s *Set) assembleNode(cfg Config) error {
	found := survey{set: s}
	defer found.release()
	if err := found.runForCluster(cfg); err != nil {
		return err
	}
	if !found.roster.Ready {
		found.release()
		var paths []string
		if !cfg.Edge {
			paths = found.paths()
		}
		if err := s.Refresh(); err != nil { // so that a new drive takes no id that is in use
			return err
		}
		return s.formatAs(roster{Store: s.store, Parity: s.parity, Clustered: true}, paths)
	}
	if found.roster.Store != s.store {
		return fmt.Errorf("%s is %w", found.source, errForeign)
	}
	drives := found.claim(len(cfg.Paths) > 0)
	s.drives.Store(&drives)
	if err := s.refuseCopies(drives); err != nil {
		return err
	}
	return s.publish(found.roster.merged(roster{Clustered: true}))
}

// refuseCopies fails if another node still serves one of the drives found here.
// Taking its place would drop whatever it was given after the copy was made.
func (s *Set) refuseCopies(own []*Drive) error {
	r, err := s.cluster.Read()
	if err != nil {
		return err
	}
	return All(own, func(d *Drive) error {
		e := r.entry(d.ID)
		if e == nil || e.Node == "" || e.Node == s.node || !d.Online() {
			return nil
		}
		if _, err := s.cluster.Files(e.Node).Space(d.ID.String()); err == nil {
			return fmt.Errorf("%s is a copy of %s on node %s: give this node empty folders", d.Path, e.Path, e.Node)
		}
		return nil
	})
}
