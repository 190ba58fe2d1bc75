package formattest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/drive"
)

func TestMain(m *testing.M) {
	functions.RunnerMain()
	flag.Bool("update", false, "write the archive of the current format anew")
	os.Exit(m.Run())
}

func archivePath() string { return fmt.Sprintf("testdata/format%d.tar.gz", drive.Format) }

// The committed store shows that old bytes can still be read, and the one that
// is written now, that the page still describes what ledge writes.
func TestFormat(t *testing.T) {
	fresh := writeStore(t)
	if flag.Lookup("update").Value.String() == "true" {
		check(t, os.WriteFile(archivePath(), fresh, 0o600))
	}
	committed, err := os.ReadFile(archivePath())
	check(t, err)
	t.Run("ledge opens the committed store", func(t *testing.T) { testLedge(t, unpack(t, committed)) })
	t.Run("the page recovers the committed store", func(t *testing.T) { testPage(t, unpack(t, committed)) })
	t.Run("the page recovers a new store", func(t *testing.T) { testPage(t, unpack(t, fresh)) })
}

func pack(t *testing.T, dir string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	files := fstest.MapFS{}
	check(t, copyTree(files, dir))
	check(t, errors.Join(w.AddFS(files), w.Close(), zipped.Close()))
	return archive.Bytes()
}

func unpack(t *testing.T, archive []byte) fstest.MapFS {
	zipped, err := gzip.NewReader(bytes.NewReader(archive))
	check(t, err)
	files := fstest.MapFS{}
	for r := tar.NewReader(zipped); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		check(t, err)
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(r)
			check(t, err)
			files[header.Name] = &fstest.MapFile{Data: data}
		}
	}
}

// copyTree reads the files under dir, and leaves their owners and times behind.
func copyTree(into fstest.MapFS, dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(dir), name)
		into[name] = &fstest.MapFile{Data: data, Mode: 0o600}
		return err
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
