package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestKVSurvivesAKillAndTheLossOfTwoDrives(t *testing.T) {
	s := ledgetest.New(t, "https")
	large, path := ledgetest.Content("large", 3<<20), filepath.Join(t.TempDir(), "large")
	must(t, os.WriteFile(path, large, 0o600))
	s.Run("kv", "create", "notes")
	s.Run("kv", "put", "notes", "large", "--file", path)
	s.Run("kv", "put", "notes", "small", "hello", "--metadata", "[1]")

	s.Kill()
	must(t, os.RemoveAll(s.Drive(1)))
	must(t, os.RemoveAll(s.Drive(4)))
	s.Start()

	if s.Run("kv", "get", "notes", "large") != string(large) {
		t.Error("the large value came back changed")
	}
	const want = "[\n" + `{"key":"small","value":"hello","metadata":[1]}` + "\n]\n"
	if got := s.Run("kv", "export", "notes", "--prefix", "s"); got != want {
		t.Errorf("exported %q", got)
	}
}
