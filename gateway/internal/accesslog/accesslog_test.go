package accesslog

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/web"
)

func open(t *testing.T, path string) *Log {
	t.Helper()
	l, err := Open(path, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func get(path string) edge.Served { return edge.Served{Request: &web.Request{Path: path}, Status: 200} }

func TestAMovedFileIsStartedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "access.log")
	l := open(t, path)
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	l.Add(web.S3API, get("/after"))
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(path); !strings.Contains(string(text), `"path":"/after"`) {
		t.Errorf("the new file has %q (%v)", text, err)
	}
}

func TestLinesThatNobodyReadsAreDroppedAndCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	l := open(t, path)
	const lines = 3 * maxBufferBytes / maxFieldBytes // more than both buffers hold
	long := get(strings.Repeat("a", maxFieldBytes))
	for range lines {
		l.Add(web.S3API, long)
	}
	if l.Dropped() == 0 {
		t.Error("the buffer has no bound")
	}
	reader.Close()
	if err := l.Close(); err != nil || l.Dropped() < lines*9/10 {
		t.Errorf("dropped %d of %d lines (%v)", l.Dropped(), lines, err)
	}
}
