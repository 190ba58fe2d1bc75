// Package storetest opens the real storage stack for tests.
package storetest

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Stack is a 4+2 store in a temporary folder.
type Stack struct {
	Dir     string
	Drives  *drive.Set
	Secrets *secret.Box
	Meta    *kvstore.Store
	Blobs   *blobstore.Store
	KV      *namespace.Store

	t    testing.TB
	skew atomic.Int64
}

// New opens a new store, and closes it when the test ends.
func New(t testing.TB) *Stack {
	t.Helper()
	return At(t, t.TempDir())
}

// At is New for a folder that may hold a store already.
func At(t testing.TB, dir string) *Stack {
	t.Helper()
	s := &Stack{Dir: dir, t: t}
	s.Open()
	t.Cleanup(s.Close)
	return s
}

// Open opens the store again after Close.
func (s *Stack) Open() {
	s.t.Helper()
	log := slog.New(slog.DiscardHandler)
	var err error
	s.Drives, err = drive.Open(drive.Config{FS: vfs.OS{}, DataDir: s.Dir, Parity: drive.DefaultParity, Log: log})
	if err == nil {
		s.Secrets, err = secret.Open(s.Drives, "")
	}
	if err == nil {
		s.Meta, err = kvstore.Open(kvstore.Config{Drives: s.Drives, IndexDir: filepath.Join(s.Dir, "index"), Log: log})
	}
	if err == nil {
		s.Blobs, err = blobstore.Open(context.Background(), blobstore.Config{Drives: s.Drives, Meta: s.Meta, Secrets: s.Secrets, Log: log, Now: s.now})
	}
	if err != nil {
		s.t.Fatalf("open the store: %v", err)
	}
	s.KV = namespace.Open(context.Background(), namespace.Config{Meta: s.Meta, Blobs: s.Blobs.Values(), Log: log, Now: s.now})
}

// Advance moves the store's clock forward.
func (s *Stack) Advance(by time.Duration) { s.skew.Add(int64(by)) }

func (s *Stack) now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

// Close closes the store, if it is open.
func (s *Stack) Close() {
	s.t.Helper()
	if s.Blobs == nil {
		return
	}
	s.KV.Close()
	err := errors.Join(s.Blobs.Close(), s.Meta.Close(), s.Drives.Close())
	s.Blobs = nil
	if err != nil {
		s.t.Errorf("close the store: %v", err)
	}
}

// Reopen closes the store and opens it again, with new parts.
func (s *Stack) Reopen() {
	s.t.Helper()
	s.Close()
	s.Open()
}
