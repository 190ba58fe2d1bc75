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
	flag.Bool("update", false, "write the samples of the current format anew")
	os.Exit(m.Run())
}

func updating() bool { return flag.Lookup("update").Value.String() == "true" }

func samplePath(name string) string { return fmt.Sprintf("testdata/%s%d.tar.gz", name, drive.Format) }

func saveSample(t *testing.T, name string, archive []byte) {
	check(t, os.WriteFile(samplePath(name), archive, 0o600))
}

func sample(t *testing.T, name string) fstest.MapFS {
	archive, err := os.ReadFile(samplePath(name))
	check(t, err)
	return unpack(t, archive)
}

// extract returns a new folder that holds files.
func extract(t *testing.T, files fstest.MapFS) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, files))
	return dir
}

// The committed store shows that old bytes can still be read, and the one that
// is written now, that the page still describes what ledge writes.
func TestFormat(t *testing.T) {
	t.Parallel()
	fresh := writeStore(t)
	if updating() {
		saveSample(t, "format", fresh)
	}
	t.Run("ledge opens the committed store", func(t *testing.T) { testLedge(t, sample(t, "format")) })
	t.Run("the page recovers the committed store", func(t *testing.T) { testPage(t, sample(t, "format")) })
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

// copyTree reads the files under dir, and leaves behind their owners and times, and
// the large ones that hold no data.
func copyTree(into fstest.MapFS, dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "index" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() || entry.Name() == "ballast" {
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
