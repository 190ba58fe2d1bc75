package journal

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/drive"
)

const manifestName = drive.JournalDir + "/manifest"

// manifest lists the journal's files as an epoch begins.
type manifest struct {
	Files []file `json:"files"`
	Tail  file   `json:"tail"` // the epoch's own log, whose end is found by reading it
}

// file is a log or a snapshot: a run of frames with consecutive numbers.
type file struct {
	Epoch    uint64     `json:"epoch"`
	Snapshot bool       `json:"snapshot,omitempty"` // of the state as Epoch began
	First    uint64     `json:"first"`
	Records  uint64     `json:"records"`
	Bytes    int64      `json:"bytes"`
	On       []drive.ID `json:"on"` // the drives known to have synced all of it
}

func (f file) next() uint64 { return f.First + f.Records }

func (f file) name() string {
	kind := "log"
	if f.Snapshot {
		kind = "snap"
	}
	return fmt.Sprintf("%s/%016x.%s", drive.JournalDir, f.Epoch, kind)
}

// epochOf returns the epoch in the name of a log or a snapshot.
func epochOf(name string) (uint64, bool) {
	digits, _, _ := strings.Cut(path.Base(name), ".")
	epoch, err := strconv.ParseUint(digits, 16, 64)
	return epoch, err == nil && len(digits) == 16
}

// seed binds checksums to one file of one store, so that neither a stray frame
// nor a stored value that imitates one can pass.
func (j *Journal) seed(f file) uint64 {
	return xxh3.HashString(j.drives.Store() + "/" + f.name())
}
