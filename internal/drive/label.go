package drive

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/ledgestore/ledge/internal/vfs"
)

const (
	// Format is the version of everything that ledge keeps on drives.
	Format = 1

	labelName = "ledge.json" // on each drive, and in DATA
)

var (
	errAbsent  = errors.New("missing or empty")
	errForeign = errors.New("not a drive of this store")
)

// label is the file that makes a folder a drive. DATA holds one too, with no
// drive id and no keys.
type label struct {
	Format int `json:"format"`
	Drive  ID  `json:"drive,omitempty"`
	roster
}

// roster describes the whole store. Every change to it only moves forward, so
// copies of any age merge into the right answer and need no agreement.
type roster struct {
	Store   string   `json:"store"`
	Parity  int      `json:"parity"`
	Ready   bool     `json:"ready"` // false until the first formatting has reached every drive
	Members []member `json:"members"`
	Keys    []Key    `json:"keys,omitempty"`

	Restoring bool `json:"restoring,omitempty"` // true until a restore has filled the store
	Clustered bool `json:"clustered,omitempty"` // Members are one node's drives, and the journal is obsolete
}

type member struct {
	ID    ID     `json:"id"`
	Path  string `json:"path"`  // relative if it is inside DATA, so that DATA can be moved
	Moves int    `json:"moves"` // how often Path has changed
	Stage stage  `json:"stage"`
}

type stage int

const (
	active stage = iota
	retiring
	removed
)

// Key is a store key, as package secret keeps it on every drive.
type Key struct {
	ID       uint32 `json:"id"`
	Wrapped  bool   `json:"wrapped"`
	Material []byte `json:"material"`
}

// merged returns what r and other know between them.
func (r roster) merged(other roster) roster {
	r.Ready = r.Ready || other.Ready
	r.Clustered = r.Clustered || other.Clustered
	r.Restoring = r.Restoring && other.Restoring
	r.Members, r.Keys = slices.Clone(r.Members), slices.Clone(r.Keys)
	for _, theirs := range other.Members {
		ours := r.member(theirs.ID)
		if ours == nil {
			r.Members = append(r.Members, theirs)
			continue
		}
		ours.Stage = max(ours.Stage, theirs.Stage)
		if theirs.Moves > ours.Moves {
			ours.Path, ours.Moves = theirs.Path, theirs.Moves
		}
	}
	for _, theirs := range other.Keys {
		i := slices.IndexFunc(r.Keys, func(k Key) bool { return k.ID == theirs.ID })
		if i < 0 {
			r.Keys = append(r.Keys, theirs)
		} else if theirs.Wrapped && !r.Keys[i].Wrapped {
			r.Keys[i] = theirs
		}
	}
	return r
}

func (r roster) member(id ID) *member {
	if i := slices.IndexFunc(r.Members, func(m member) bool { return m.ID == id }); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

func (r roster) hasDrives() bool {
	return slices.ContainsFunc(r.Members, func(m member) bool { return m.Stage != removed })
}

// readLabel reads the label in dir. It returns errAbsent for a folder that is
// missing or holds nothing of ours.
func readLabel(fsys vfs.FS, dir string) (label, error) {
	var l label
	name := filepath.Join(dir, labelName)
	data, err := vfs.ReadFile(fsys, name, maxRecordBytes)
	if errors.Is(err, fs.ErrNotExist) {
		for _, sub := range []string{JournalDir, SegmentsDir} {
			if names, _ := fsys.List(filepath.Join(dir, sub)); len(names) > 0 {
				return l, fmt.Errorf("%w: it holds data but no %s", ErrCorrupt, labelName)
			}
		}
		return l, errAbsent
	}
	if err != nil {
		return l, err
	}
	if err := decodeRecord(name, data, &l); err != nil {
		return label{}, err
	}
	if l.Format > Format {
		return l, fmt.Errorf("%w: it has format %d and this ledge reads up to %d; upgrade ledge", errForeign, l.Format, Format)
	}
	return l, nil
}

func writeLabel(fsys vfs.FS, dir string, id ID, r roster) error {
	data, err := encodeRecord(label{Format: Format, Drive: id, roster: r})
	if err != nil {
		return err
	}
	return vfs.WriteFile(fsys, filepath.Join(dir, labelName), data)
}

// furnish makes dir a drive, or brings one up to date.
func furnish(fsys vfs.FS, dir string, id ID, r roster) error {
	for _, sub := range []string{JournalDir, SegmentsDir} {
		if err := fsys.Mkdir(filepath.Join(dir, sub)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return writeLabel(fsys, dir, id, r) // which syncs dir
}
