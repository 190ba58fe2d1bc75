package ledgetest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// WithOwnMounts runs a top-level test in a mount namespace of its own.
func WithOwnMounts(t *testing.T, test func(*testing.T)) { inNamespace(t, syscall.CLONE_NEWNS, test) }

// MountData puts the data folder on a volume of this size. It is a step for
// New, inside WithOwnMounts.
func MountData(bytes int) func(*Server) {
	return func(s *Server) {
		Must(s.t, os.Mkdir(s.Data(), 0o700))
		Must(s.t, syscall.Mount("tmpfs", s.Data(), "tmpfs", 0, fmt.Sprintf("size=%d,mode=700", bytes)))
		s.t.Cleanup(func() { Must(s.t, syscall.Unmount(s.Data(), syscall.MNT_DETACH)) })
	}
}

func (s *Server) fillerPath() string { return filepath.Join(s.Data(), "filler") }

// FillVolume takes every byte that is free on the volume of MountData, as another program might.
func (s *Server) FillVolume() {
	s.t.Helper()
	const maxVolumeBytes = 1 << 30 // never fill a real disk by mistake
	filler, err := os.OpenFile(s.fillerPath(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	Must(s.t, err)
	defer filler.Close()
	if _, err := io.CopyN(filler, Stream("filler"), maxVolumeBytes); !errors.Is(err, syscall.ENOSPC) {
		s.t.Fatalf("the volume did not fill up: %v", err)
	}
}

// FreeVolume gives back what FillVolume took.
func (s *Server) FreeVolume() {
	s.t.Helper()
	Must(s.t, os.Remove(s.fillerPath()))
}
