package drive

import (
	"cmp"
	"slices"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Cluster is what a Set needs of the nodes around it.
type Cluster interface {
	// Read returns the register as it is now.
	Read() (Register, error)
	// Amend applies change to the register atomically, and returns the result.
	// It may call change more than once.
	Amend(change func(*Register) error) (Register, error)
	// Files returns another node's files, under the names that Resolve takes.
	Files(node string) vfs.FS
	// Serve answers the other nodes for s, until stop.
	Serve(s *Set) (stop func())
	// Announce has the live nodes call Heard for this one, and waits for them.
	Announce()
	// Draining reports whether this node is leaving.
	Draining() bool
}

// Register says which node has which drive. Labels still say what a folder is,
// but list only their own node's drives. A stage only moves forward in either,
// so after a crash between the two writes they merge into the right answer.
type Register struct {
	Version uint64  `json:"-"` // differs after each change, and is set by the Cluster
	Drives  []entry `json:"drives"`
}

// entry outlives its drive, so that a node that was away learns of the
// dismissal, and a drive that has left is not taken for one yet unheard of.
type entry struct {
	ID    ID     `json:"id"`
	Node  string `json:"node,omitempty"` // empty until a converted store's node has joined
	Path  string `json:"path,omitempty"`
	Stage stage  `json:"stage,omitempty"`
}

func (r *Register) entry(id ID) *entry {
	if i := slices.IndexFunc(r.Drives, func(e entry) bool { return e.ID == id }); i >= 0 {
		return &r.Drives[i]
	}
	return nil
}

// note merges news of a drive.
func (r *Register) note(news entry) {
	e := r.entry(news.ID)
	if e == nil {
		r.Drives = append(r.Drives, entry{ID: news.ID})
		e = &r.Drives[len(r.Drives)-1]
	}
	e.Node, e.Path, e.Stage = cmp.Or(news.Node, e.Node), cmp.Or(news.Path, e.Path), max(news.Stage, e.Stage)
	if e.Stage == removed {
		e.Node, e.Path = "", ""
	}
}

// Register returns what a cluster that is made of this store begins with.
func (s *Set) Register() Register {
	s.mu.Lock()
	defer s.mu.Unlock()
	var r Register
	s.declare(&r, s.Drives())
	return r
}

// declare notes what the roster says. A drive that another node had becomes this
// one's only if it is really here: its disk was moved, or its DATA was lost.
func (s *Set) declare(r *Register, own []*Drive) {
	for _, m := range s.roster.Members {
		news := entry{ID: m.ID, Stage: m.Stage}
		known, d := r.entry(m.ID), withID(own, m.ID)
		if d != nil && (known == nil || known.Node == "" || d.verified.Load()) {
			news.Node, news.Path = s.node, d.Path
		}
		r.note(news)
	}
}
