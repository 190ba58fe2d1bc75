package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	sealName  = "seal.json"
	dirPrefix = "badger-"

	maxCloseWait = 20 * time.Second
)

// Home is the folder that indexes live in, each in a subfolder, so that a new
// one can be built while readers finish with the old.
//
// Badger may exit the process over a damaged file, or open it and quietly lose
// keys. So an index is reopened only under a seal: the hash of each of its
// files, written after a clean close.
type Home struct {
	Dir string // "" keeps indexes in memory
	Log *slog.Logger
}

type seal struct {
	Dir     string            `json:"dir"`
	State   string            `json:"state"`
	Deleted uint64            `json:"deleted"`
	Digest  Digest            `json:"digest"`
	Files   map[string]uint64 `json:"files"`
}

// Reopen returns the index that was sealed with state, and its digest. The
// error says why there is none to trust.
func (h Home) Reopen(state string) (*Index, Digest, error) {
	s, err := h.breakSeal()
	if err != nil {
		return nil, Digest{}, err
	}
	if s.State != state {
		return nil, Digest{}, errors.New("it does not match the journal")
	}
	dir := filepath.Join(h.Dir, filepath.Base(s.Dir))
	if files, err := hashFiles(dir); err != nil || !maps.Equal(files, s.Files) {
		return nil, Digest{}, errors.New("its files are damaged")
	}
	if free, _ := freeIn(dir); free < marginBytes+min(s.Digest.footprint(), maxChurnBytes) {
		return nil, Digest{}, errors.New("its disk is full")
	}
	x, err := h.open(dir)
	if err != nil {
		return nil, Digest{}, err
	}
	x.written.Store(s.Digest.footprint())
	x.deleted.Store(s.Deleted)
	return x, s.Digest, nil
}

func (h Home) breakSeal() (s seal, err error) {
	if h.Dir == "" {
		return s, errors.New("it is kept in memory")
	}
	name := filepath.Join(h.Dir, sealName)
	data, err := os.ReadFile(name)
	if err != nil {
		return s, errors.New("it is missing, or was not closed cleanly")
	}
	line, sum, _ := strings.Cut(string(data), "\n")
	if sum != sumLine(line) || json.Unmarshal([]byte(line), &s) != nil {
		return s, errors.New("its seal is damaged")
	}
	return s, os.Remove(name)
}

// Clear removes every index. None may be open.
func (h Home) Clear() error {
	if h.Dir == "" {
		return nil
	}
	dirs, _ := os.ReadDir(h.Dir) // Create reports a home that is unusable
	for _, dir := range dirs {
		if strings.HasPrefix(dir.Name(), dirPrefix) {
			if err := os.RemoveAll(filepath.Join(h.Dir, dir.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// Create returns a new, empty index: on disk if the expected pairs fit there,
// and otherwise in memory.
func (h Home) Create(expect Digest) (*Index, error) {
	if !h.Fits(expect) {
		x, err := h.open("")
		if err == nil && h.Dir != "" {
			x.displaced = true
			h.Log.Warn("the index is kept in memory until its disk has room", "folder", h.Dir)
		}
		return x, err
	}
	dir, err := os.MkdirTemp(h.Dir, dirPrefix)
	if err != nil {
		return nil, err
	}
	return h.open(dir)
}

// Seal closes x so that Reopen with the same state finds it, unless it has been
// damaged. Nothing is synced: if a power cut follows, the hashes tell.
func (x *Index) Seal(state string, digest Digest) error {
	if !x.HasRoom() {
		return errors.New("its disk is too full to save it, so the next start will rebuild it")
	}
	if x.InMemory() || x.Present() != nil || !x.holds(digest) {
		return x.Discard()
	}
	if err := x.close(); err != nil {
		return err
	}
	files, err := hashFiles(x.dir)
	if err != nil {
		return err
	}
	line, err := json.Marshal(seal{Dir: filepath.Base(x.dir), State: state, Deleted: x.deleted.Load(), Digest: digest, Files: files})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(filepath.Dir(x.dir), sealName), fmt.Appendf(line, "\n%s", sumLine(string(line))), 0o600)
}

// Discard closes x and removes its files.
func (x *Index) Discard() error {
	if x.dir != "" {
		_ = os.MkdirAll(x.dir, 0o700) // Badger insists on flushing into it
	}
	_ = x.close() // what it could not save is not wanted
	return os.RemoveAll(x.dir)
}

// close gives up on Badger, which retries a failed flush for ever.
func (x *Index) close() error {
	done := make(chan error, 1)
	go func() { done <- x.closeBadger() }()
	select {
	case err := <-done:
		return err
	case <-time.After(maxCloseWait):
		return errors.New("the index cannot be flushed")
	}
}

func (x *Index) closeBadger() (err error) {
	defer containPanic(&err)
	return x.db.Close()
}

func sumLine(line string) string { return fmt.Sprintf("%016x\n", xxh3.HashString(line)) }

func hashFiles(dir string) (map[string]uint64, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	sums, window := map[string]uint64{}, make([]byte, 256<<10)
	for _, entry := range entries {
		f, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		h := xxh3.New()
		_, err = io.CopyBuffer(h, struct{ io.Reader }{f}, window)
		if err := errors.Join(err, f.Close()); err != nil {
			return nil, err
		}
		sums[entry.Name()] = h.Sum64()
	}
	return sums, nil
}
