package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// tree is the files of a package, by path.
type tree map[string]file

type file struct {
	content []byte
	mode    int64
}

const (
	plain      = 0o644
	executable = 0o755
)

// archive unpacks to one folder, with the binary, the manual and the examples.
func (r release) archive() ([]byte, error) {
	files, err := r.contents(r.name(), r.name())
	if err != nil {
		return nil, err
	}
	return r.tarball(files, "")
}

// contents is what every package holds: the binary in one folder, and the rest in another.
func (r release) contents(bin, doc string) (tree, error) {
	binary, err := os.ReadFile(r.binary)
	if err != nil {
		return nil, err
	}
	files, source := tree{path.Join(bin, "ledge"): {binary, executable}}, os.DirFS(r.source)
	for _, top := range []string{"README.md", "LICENSE", "NOTICE", "docs"} {
		err := fs.WalkDir(source, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name()[0] == '.' || entry.Name() == "node_modules": // as trying an example leaves behind
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir():
				content, err := fs.ReadFile(source, name)
				files[path.Join(doc, name)] = file{content, plain}
				return err
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	files[path.Join(doc, "THIRD_PARTY_LICENSES")], err = r.licences()
	return files, err
}

// tarball gives every file to root, and lists each folder before what it holds.
func (r release) tarball(files tree, prefix string) ([]byte, error) {
	all := maps.Clone(files)
	for name := range files {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			all[dir+"/"] = file{mode: executable}
		}
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f := all[name]
		h := &tar.Header{Name: prefix + name, Mode: f.mode, Size: int64(len(f.content)), ModTime: r.date, Uname: "root", Gname: "root", Format: tar.FormatGNU}
		if strings.HasSuffix(name, "/") {
			h.Typeflag = tar.TypeDir
		}
		if err := w.WriteHeader(h); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipped.Close())
	return out.Bytes(), err
}
