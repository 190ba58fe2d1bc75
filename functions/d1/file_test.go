package d1

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/storetest"
)

func TestFilesAreFewAndExpire(t *testing.T) {
	stack, ctx, now := storetest.New(t), t.Context(), time.Unix(1e9, 0)
	s := New(Config{Meta: stack.Meta, Blobs: stack.Blobs.Values(), Now: func() time.Time { return now }})
	defer s.Close()
	check := func(got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	upload := func(name string) error { return s.Upload(ctx, name, strings.NewReader("SELECT 1"), 8) }
	root := access.Caller{User: access.RootUser, Root: true}
	_, err := s.Create(ctx, root, "db")
	check(err, nil)
	session, err := s.Open(ctx, root, "db")
	check(err, nil)

	names := make([]string, limits.Dumps+1)
	for i := range names {
		now = now.Add(time.Second)
		names[i], err = session.BeginUpload(ctx)
		check(err, nil)
	}
	check(upload(names[0]), ErrNoFile) // it was replaced
	check(upload(names[1]), nil)
	check(upload(names[1]), ErrNoFile) // it is filled only once
	_, _, err = s.Download(ctx, names[1])
	check(err, ErrNoFile) // it is no export

	now = now.Add(limits.DumpLifetime)
	check(upload(names[2]), ErrNoFile)
	check(s.Collect(ctx), nil)
	if left, err := s.files(ctx, ""); len(left) > 0 || err != nil {
		t.Errorf("%d files are left: %v", len(left), err)
	}
}
