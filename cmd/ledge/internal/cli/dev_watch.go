package cli

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
)

const (
	rebuildEvery = time.Second // while the build is broken
	maxWatched   = 200_000     // entries in a folder of assets; twice what can be deployed
)

// sources watches what a deploy reads. It polls, which unlike the system's
// notices works on every file system, and however an editor replaces a file.
type sources struct {
	path   string
	choice wrangler.Options

	files   []string // and the folder of assets
	failure string   // of the build
	built   time.Time

	deployed, seen uint64 // stamps
}

func watchSources(path string, choice wrangler.Options) *sources {
	s := &sources{path: path, choice: choice, built: time.Now()}
	if err := s.find(); err != nil {
		s.failure = err.Error()
	}
	s.files = append(s.files, devVarsFiles(path, choice.Env)...)
	s.deployed = s.stamp()
	s.seen = s.deployed
	return s
}

func (s *sources) find() error {
	if !wrangler.IsProject(s.path) {
		code, err := functions.Build(s.path)
		s.files = slices.Concat(code.Files, []string{s.path})
		return err
	}
	project, err := wrangler.Load(s.path, s.choice)
	if err != nil {
		return err
	}
	code, err := project.Build()
	s.files = slices.Concat(code.Files, []string{project.File})
	if project.Assets != nil {
		s.files = append(s.files, project.Assets.Directory)
	}
	return err
}

// changed reports a change once it has stood still for a poll, so that a file
// is not deployed half written.
func (s *sources) changed() bool {
	before := s.seen
	if s.seen = s.stamp(); s.seen != s.deployed || s.failure == "" || time.Since(s.built) < rebuildEvery {
		return s.seen != s.deployed && s.seen == before
	}
	// What a broken build lacks may be a file that it has never read.
	again := watchSources(s.path, s.choice)
	s.built = time.Now()
	return again.failure != s.failure
}

// stamp sums up the names, sizes and times of the files.
func (s *sources) stamp() uint64 {
	sum, left := fnv.New64a(), maxWatched
	for _, root := range s.files {
		if target, err := filepath.EvalSymlinks(root); err == nil {
			root = target
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch left--; {
			case left < 0:
				return fs.SkipAll
			case err != nil:
				return nil // a file that is gone changes the sum by its absence
			case entry.IsDir() && slices.Contains([]string{".git", ".wrangler", "node_modules"}, entry.Name()) && path != root:
				return fs.SkipDir
			}
			// A log among the assets may be this command's own.
			if info, err := os.Stat(path); err == nil && !info.IsDir() && (path == root || filepath.Ext(path) != ".log") {
				fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return sum.Sum64()
}
