package durable

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/remote"
	"github.com/ledgestore/ledge/internal/cluster"
)

// hosts returns the nodes that may take objects: the live core nodes that are not
// being drained, or failing any, those that are.
func (d *Directory) hosts() []cluster.Member {
	var staying, leaving []cluster.Member
	for _, m := range d.Cluster.Members() {
		switch {
		case m.Edge || !m.Alive:
		case m.Draining:
			leaving = append(leaving, m)
		default:
			staying = append(staying, m)
		}
	}
	if len(staying) == 0 {
		return leaving
	}
	return staying
}

func (d *Directory) isHost(node string) bool {
	return slices.ContainsFunc(d.hosts(), func(m cluster.Member) bool { return m.ID == node })
}

// hosting reports whether this node may take objects.
func (d *Directory) hosting() bool {
	self := d.Cluster.Self()
	return !self.Edge && !d.Cluster.Stranded() && (!self.Draining || d.isHost(self.ID))
}

// refusal returns why an object may not wake here, or nil.
func (d *Directory) refusal(at host.Address) error {
	if d.Cluster == nil {
		return nil
	}
	if node := d.routes.heir(at); node != "" || !d.hosting() {
		return &remote.DeclinedError{Node: node}
	}
	return nil
}

// choose returns the node to ask for an object whose place is unknown: this one if
// it may, or else each host in turn, those of its own colo first.
func (d *Directory) choose(at host.Address, try int) string {
	self := d.Cluster.Self()
	if d.hosting() {
		return self.ID
	}
	if hosts := d.nearest(at); len(hosts) > 0 {
		return hosts[try%len(hosts)].ID
	}
	return self.ID // which declines
}

// origin returns the node that this one's calls of an object count for, if any.
func (d *Directory) origin(at host.Address) string {
	self := d.Cluster.Self()
	if d.hosting() {
		return self.ID
	}
	if hosts := d.nearest(at); len(hosts) > 0 && self.Colo != "" && hosts[0].Colo == self.Colo {
		return hosts[0].ID
	}
	return ""
}

func (d *Directory) nearest(at host.Address) []cluster.Member {
	hosts, colo := d.hosts(), d.Cluster.Self().Colo
	distance := func(m cluster.Member) int {
		if m.Colo == colo {
			return 0
		}
		return 1
	}
	slices.SortFunc(hosts, func(a, b cluster.Member) int {
		return cmp.Or(distance(a)-distance(b), cmp.Compare(rank(at, a), rank(at, b)))
	})
	return hosts
}

// share returns a test of whether an object's alarm is this node's to try.
func (d *Directory) share() func(host.Address) bool {
	if d.Cluster == nil {
		return func(host.Address) bool { return true }
	}
	hosts, self := d.hosts(), d.Cluster.Self().ID
	return func(at host.Address) bool {
		byRank := func(a, b cluster.Member) int { return cmp.Compare(rank(at, a), rank(at, b)) }
		return d.has(at) || len(hosts) > 0 && slices.MinFunc(hosts, byRank).ID == self
	}
}

// rank orders the nodes for an object in the same way on each of them, and a node
// that comes or goes leaves the order of the others alone.
func rank(at host.Address, m cluster.Member) uint64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(at.ID[:], at.Namespace), m.ID...))
	return binary.BigEndian.Uint64(sum[:])
}
