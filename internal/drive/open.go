package drive

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
)

// DefaultParity asks for the parity that suits the number of drives.
const DefaultParity = -1

const defaultDrives = 6

// Config says where a store is.
type Config struct {
	FS      vfs.FS
	DataDir string
	Paths   []string // beside those that the store remembers; six folders in DataDir for a new one
	Parity  int      // or DefaultParity
	Log     *slog.Logger
	Restore bool // make a new store, which opens again only after FinishRestore
	Edge    bool // join a cluster with no drives

	Patience time.Duration // how long a drive may hang; zero for the default
	Manual   bool          // leave Probe and LoadBallast to the caller
}

// Open finds a store's drives and locks them, or formats a new store if there
// is no trace of one.
func Open(cfg Config) (*Set, error) { return open(cfg, (*Set).assemble) }

func open(cfg Config, assemble func(*Set, Config) error) (*Set, error) {
	s, err := newSet(cfg)
	if err != nil {
		return nil, err
	}
	if err := vfs.MkdirAll(s.fs, s.dataDir); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	if s.dataLock, err = s.fs.Lock(s.dataDir); err != nil {
		return nil, err
	}
	if err := assemble(s, cfg); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.Probe()
	if !cfg.Manual {
		s.LoadBallast()
		s.prober.Go(s.watch)
	}
	return s, nil
}

func newSet(cfg Config) (s *Set, err error) {
	s = &Set{
		fs:       cfg.FS,
		log:      cfg.Log,
		patience: cmp.Or(cfg.Patience, defaultPatience),
		stop:     make(chan struct{}),
	}
	s.drives.Store(new([]*Drive))
	s.known.Store(new(directory))
	s.dataDir, err = filepath.Abs(cfg.DataDir)
	return s, err
}

func (s *Set) assemble(cfg Config) error {
	paths, err := s.checkPaths(cfg.Paths)
	if err != nil {
		return err
	}
	if cfg.Restore {
		if err := s.clearForRestore(paths); err != nil {
			return err
		}
	}
	found := survey{set: s}
	defer found.release()
	if err := found.run(paths); err != nil {
		return err
	}
	if !found.roster.Ready {
		if err := found.requireBlank(); err != nil {
			return err
		}
		found.release()
		return s.format(found.paths(), cfg.Parity, cfg.Restore)
	}
	if found.roster.Restoring || cfg.Restore {
		return ErrHalfRestored
	}
	if found.roster.Clustered {
		return ErrClustered
	}

	s.store, s.parity = found.roster.Store, found.roster.Parity
	if cfg.Parity != DefaultParity && cfg.Parity != s.parity {
		return fmt.Errorf("the store was made with parity %d, which cannot be changed to %d", s.parity, cfg.Parity)
	}
	drives := found.claim(len(paths) > 0)
	s.drives.Store(&drives)
	if offline := s.offline(); len(offline) > s.parity {
		return fmt.Errorf("cannot start: %s", s.describe(offline))
	}
	// The copies are rewritten even if they agree: after a crash, what was read
	// may not have reached the disk. Reading goes on without them.
	s.publishOrWarn(found.roster)
	return nil
}

// checkPaths makes paths absolute, and refuses a list that cannot be meant.
func (s *Set) checkPaths(given []string) ([]string, error) {
	if len(given) > MaxDrives {
		return nil, fmt.Errorf("%d drives were given, and a machine has at most %d", len(given), MaxDrives)
	}
	var paths []string
	for _, path := range given {
		if path == "" {
			return nil, errors.New("a drive's path is empty")
		}
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		if err := s.checkApart(path, paths); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (s *Set) checkApart(path string, others []string) error {
	if within(s.dataDir, path) || within(path, filepath.Join(s.dataDir, "index")) {
		return fmt.Errorf("drive %s overlaps the data folder %s or its index: give it a folder of its own", path, s.dataDir)
	}
	if slices.Contains(others, path) {
		return fmt.Errorf("drive %s is given twice", path)
	}
	for _, other := range others {
		if within(path, other) || within(other, path) {
			return fmt.Errorf("drives %s and %s lie one inside the other", path, other)
		}
	}
	return nil
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func (s *Set) defaultPaths() []string {
	paths := make([]string, defaultDrives)
	for i := range paths {
		paths[i] = filepath.Join(s.dataDir, "drives", strconv.Itoa(i+1))
	}
	return paths
}

// recorded returns path as the roster keeps it.
func (s *Set) recorded(path string) string {
	if rel, err := filepath.Rel(s.dataDir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// resolved undoes recorded.
func (s *Set) resolved(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dataDir, path)
}
