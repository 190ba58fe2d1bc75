package drive

import (
	"cmp"
	"math"
	"slices"
)

// minSpreadNodes is how many nodes it takes to write on with full parity, and
// lose nothing, when any one of them is gone.
const minSpreadNodes = 3

// NodeSafe reports whether no node is given more than Parity shards of a
// segment. Nodes count whether or not they are up, so the rule holds while one
// is down.
func (s *Set) NodeSafe() bool { return s.parity > 0 && len(s.known.Load().nodes) >= minSpreadNodes }

func (s *Set) shardsPerNode() int {
	if s.NodeSafe() {
		return s.parity
	}
	return math.MaxInt
}

// width returns how many shards of one segment the drives can take.
func (s *Set) width(drives []*Drive) int { return len(s.deal(drives)) }

// deal orders drives so that the nodes take turns, and leaves out those beyond
// a node's share. The best of each node keep their order.
func (s *Set) deal(drives []*Drive) []*Drive {
	if s.cluster == nil {
		return drives
	}
	share, taken, turn := s.shardsPerNode(), map[string]int{}, make(map[*Drive]int, len(drives))
	var dealt []*Drive
	for _, d := range drives {
		if taken[d.Node]++; taken[d.Node] <= share {
			dealt, turn[d] = append(dealt, d), taken[d.Node]
		}
	}
	slices.SortStableFunc(dealt, func(a, b *Drive) int { return cmp.Compare(turn[a], turn[b]) })
	return dealt
}

// Crowded returns the shards that must move for no node to have more than its
// share of a segment. Those on retiring drives move anyway, so they do not count.
func (s *Set) Crowded(layout []ID) (shards []int) {
	if !s.NodeSafe() {
		return nil
	}
	held := map[string]int{}
	for shard, id := range layout {
		if d := s.Drive(id); d != nil && !d.Retiring() {
			if held[d.Node]++; held[d.Node] > s.parity {
				shards = append(shards, shard)
			}
		}
	}
	return shards
}

// Fits reports whether one of a segment's shards may move to a drive.
func (s *Set) Fits(layout []ID, shard int, to *Drive) bool {
	held := 0
	for i, id := range layout {
		if id == to.ID {
			return false
		}
		if d := s.Drive(id); i != shard && d != nil && !d.Retiring() && d.Node == to.Node {
			held++
		}
	}
	return held < s.shardsPerNode()
}

// TooWide reports whether so many shards cannot be spread even with every node
// up, so that their data must be encoded anew.
func (s *Set) TooWide(shards int) bool {
	for _, drives := range s.known.Load().nodes {
		shards -= min(drives, s.parity)
	}
	return s.NodeSafe() && shards > 0
}
