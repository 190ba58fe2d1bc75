package certs

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/internal/storetest"
)

func TestStorageIsATreeOfFiles(t *testing.T) {
	stack, ctx := storetest.New(t), t.Context()
	s := newStorage(stack.Meta, stack.Secrets, slog.New(slog.DiscardHandler))
	for _, path := range []string{"a/b/1", "a/b/2", "a/c", "ab"} {
		if err := s.Store(ctx, path, []byte(path)); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := s.List(ctx, "a", false); !slices.Equal(got, []string{"a/b", "a/c"}) {
		t.Errorf("listed %q: %v", got, err)
	}
	if !s.Exists(ctx, "a/b") || s.Exists(ctx, "a/d") {
		t.Error("a folder exists exactly if it has files")
	}
	if err := s.Delete(ctx, "a"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Load(ctx, "a/b/1"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file outlived its folder: %v", err)
	}
	if got, err := s.Load(ctx, "ab"); string(got) != "ab" {
		t.Errorf("the folder's neighbour holds %q: %v", got, err)
	}
}

func TestLockExcludesAnotherServer(t *testing.T) {
	stack := storetest.New(t)
	one, other := &locks{meta: stack.Meta}, &locks{meta: stack.Meta}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := one.Lock(t.Context(), "name"); err != nil {
		t.Fatal(err)
	}
	if other.Lock(ended, "name") == nil || other.Unlock(t.Context(), "name") == nil {
		t.Error("two servers share a lock")
	}
	if err := errors.Join(one.Unlock(ended, "name"), other.Lock(t.Context(), "name")); err != nil {
		t.Error(err)
	}
}
