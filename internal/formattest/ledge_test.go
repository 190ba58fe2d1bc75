package formattest

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/usage"
)

func without(files fstest.MapFS, prefixes ...string) fstest.MapFS {
	files = maps.Clone(files)
	for _, prefix := range prefixes {
		maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool { return strings.HasPrefix(name, prefix) })
	}
	return files
}

func testLedge(t *testing.T, whole fstest.MapFS) {
	for name, files := range map[string]fstest.MapFS{"whole": whole, "less two drives": without(whole, "drives/1/", "drives/2/")} {
		t.Run(name, func(t *testing.T) {
			s := openStack(t, extract(t, files))
			b, err := s.blobs.Bucket(t.Context(), "site")
			check(t, err)
			same(t, "the bucket's configuration", b.Config, bucketConfig[blobstore.BucketConfig](t))
			s.wantObjects(b)
			s.wantUpload(b)
			s.wantVault()
			s.wantKV()
			s.wantServices()
			report, err := s.blobs.Scrub(t.Context(), blobstore.ScrubOptions{})
			check(t, err)
			same(t, "what a scrub finds amiss", report.LostCount+report.Unknown+report.Repaired, 0)
		})
	}
}

func (s *stack) wantObjects(b *blobstore.Bucket) {
	listing, err := s.blobs.List(s.t.Context(), b, blobstore.ListOptions{Limit: blobstore.MaxPageSize})
	check(s.t, err)
	same(s.t, "the number of objects", len(listing.Objects), len(objects()))
	for key, want := range objects() {
		r, err := s.blobs.Open(s.t.Context(), b, key, nil)
		check(s.t, err)
		got, err := io.ReadAll(r)
		check(s.t, errors.Join(err, r.Close()))
		same(s.t, key+": the right bytes", bytes.Equal(got, want), true)
		same(s.t, key+": attributes", r.Object.Attributes, attributes())
		same(s.t, key+": time", r.Object.Modified, clock())
	}
}

func (s *stack) wantUpload(b *blobstore.Bucket) {
	page, err := s.blobs.ListUploads(s.t.Context(), b, blobstore.ListOptions{Limit: 2}, "")
	check(s.t, err)
	if len(page.Uploads) != 1 || page.Uploads[0].Key != uploadKey {
		s.t.Fatalf("the uploads are %+v", page.Uploads)
	}
	stored, _, err := s.blobs.ListParts(s.t.Context(), b, page.Uploads[0], 0, 2)
	check(s.t, err)
	if len(stored) != 1 || stored[0].Size != int64(len(parts()[1])) {
		s.t.Errorf("the parts are %+v", stored)
	}
}

func (s *stack) wantServices() {
	root, err := s.keys.Authenticate(s.t.Context(), accessKey, secretKey)
	check(s.t, err)
	same(s.t, "the key is root's", root.Root, true)
	spec := userKey()
	user, err := s.keys.Authenticate(s.t.Context(), spec.AccessKey, spec.Secret)
	check(s.t, err)
	same(s.t, "the user's limits", user.Limits, &spec.Limits)

	s.wantScript()

	meter := s.meter()
	report, err := meter.Report(s.t.Context(), usage.Query{Bucket: "site"})
	check(s.t, errors.Join(err, meter.Close()))
	same(s.t, "the usage", report.Counts, counts())
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
