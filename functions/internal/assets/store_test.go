package assets

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

// fixture has a real store, and a clock of its own. A file holds its own path.
type fixture struct {
	*testing.T
	*Store
	stack *storetest.Stack
	clock time.Time
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, stack: storetest.New(t), clock: time.Now()}
	f.Store = New(f.stack.Meta, f.stack.Blobs.Values(), func() time.Time { return f.clock })
	t.Cleanup(f.Close)
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) refused(err error, want string) {
	f.Helper()
	if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want %q", err, want)
	}
}

func file(text string) File { return File{fmt.Sprintf("%x", md5.Sum([]byte(text))), int64(len(text))} }

// upload returns the upload's id, and how many files it had to send.
func (f *fixture) upload(paths ...string) (id string, sent int) {
	f.Helper()
	manifest, texts := Manifest{}, map[string]string{}
	for _, path := range paths {
		manifest[path], texts[file(path).Hash] = file(path), path
	}
	upload, err := f.Begin(f.Context(), "app", manifest)
	f.check(err)
	for _, hash := range upload.Missing {
		f.check(f.Put(f.Context(), "app", upload.ID, hash, "text/plain", strings.NewReader(texts[hash])))
	}
	return upload.ID, len(upload.Missing)
}

func (f *fixture) seal(upload string, rules Rules) (id string, site *Site) {
	f.Helper()
	id, err := f.Seal(f.Context(), "app", upload, rules)
	f.check(err)
	site, err = f.Site(f.Context(), "app", id)
	f.check(err)
	return id, site
}

func request(target string, header ...web.Field) *web.Request {
	path, query, _ := strings.Cut(target, "?")
	return &web.Request{Method: "GET", Host: "www.Example.test:9000", Path: path, Query: query, Header: header}
}

// show gives a status with a location or a body, or "script" for no answer.
func (f *fixture) show(r *web.Response, err error) string {
	f.Helper()
	if f.check(err); r == nil {
		return "script"
	}
	defer r.Close()
	text := []byte(r.Header.Get("location"))
	if r.Body != nil {
		text, err = io.ReadAll(r.Body)
		f.check(err)
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, text))
}

func (f *fixture) wantKeys(prefix string, want int) {
	f.Helper()
	got := 0
	f.check(f.meta.Each(f.Context(), prefix, func(kvstore.Entry) error { got++; return nil }))
	if got != want {
		f.Errorf("%d keys under %q, want %d", got, prefix, want)
	}
}

func (f *fixture) collect(ids ...string) {
	f.check(f.Collect(f.Context(), func(context.Context, string) ([]string, error) { return ids, nil }))
}

func TestFilesAreStoredOnceAndFreedWhenUnused(t *testing.T) {
	f := newFixture(t)
	first, _ := f.upload("/a", "/b")
	f.seal(first, Rules{})
	second, sent := f.upload("/b", "/c")
	id, site := f.seal(second, Rules{})
	f.collect()
	f.wantKeys(filePrefix, 3)

	f.clock = f.clock.Add(UploadLifetime + time.Second)
	f.collect(id)
	f.wantKeys(keyspace.Asset, 3) // two files and a manifest
	if got := f.show(site.Serve(t.Context(), request("/b"))); got != "200 /b" || sent != 1 {
		t.Errorf("got %q, after sending %d files", got, sent)
	}
	_, err := f.Seal(t.Context(), "app", second, Rules{})
	f.refused(err, "expired")
	f.refused(f.Put(t.Context(), "app", first, file("/a").Hash, "", strings.NewReader("/a")), "expired")

	var deletion kvstore.Txn
	f.Review(&deletion, "app")
	f.check(f.meta.Commit(t.Context(), &deletion))
	f.collect()
	f.wantKeys(keyspace.Asset, 0)
	f.wantKeys(keyspace.Blob, 0)
}

func TestCollectorSparesWhatIsClaimedMeanwhile(t *testing.T) {
	f := newFixture(t)
	upload, _ := f.upload("/a")
	id, _ := f.seal(upload, Rules{})
	f.clock = f.clock.Add(2 * UploadLifetime)
	var deploy kvstore.Txn
	f.Hold(&deploy, "app", id)
	f.check(f.Collect(t.Context(), func(ctx context.Context, _ string) ([]string, error) { return nil, f.meta.Commit(ctx, &deploy) }))
	f.wantKeys(filePrefix, 1)

	f.collect()
	if err := f.meta.Commit(t.Context(), &deploy); !errors.Is(err, kvstore.ErrConflict) {
		t.Errorf("naming freed assets: got %v", err)
	}
}

func TestBadUploadsAreRefused(t *testing.T) {
	f, a := newFixture(t), file("abc")
	for want, manifest := range map[string]Manifest{
		"must start with /": {"a": a},
		"limit is 25 MiB":   {"/a": {a.Hash, limits.AssetBytes + 1}},
		"hex digits":        {"/a": {"../" + a.Hash[3:], 1}},
		"another size":      {"/a": a, "/b": {a.Hash, 1}},
	} {
		_, err := f.Begin(t.Context(), "app", manifest)
		f.refused(err, want)
	}
	upload, err := f.Begin(t.Context(), "app", Manifest{"/a": a, "/empty": file("")})
	f.check(err)
	put := func(script string, of File, contentType, text string) error {
		return f.Put(t.Context(), script, upload.ID, of.Hash, contentType, strings.NewReader(text))
	}
	f.refused(put("app", a, "", "ab"), "2 of 3 bytes")
	f.refused(put("app", a, "", "abcd"), "more than 3 bytes")
	f.refused(put("app", file(""), "", "a"), "more than 0 bytes")
	f.refused(put("app", a, "a\r\nb: c", "abc"), "content type")
	f.refused(put("app", file("other"), "", "other"), "no file with the hash")
	f.refused(put("other", a, "", "abc"), "not one for other")
	f.check(errors.Join(put("app", a, "", "abc"), put("app", a, "", "abc")))
	_, err = f.Seal(t.Context(), "app", upload.ID, Rules{})
	f.refused(err, "1 of the files")

	f.check(put("app", file(""), "", ""))
	for want, rules := range map[string]Rules{
		"html_handling must be":  {HTMLHandling: "auto"},
		"must start with / or":   {WorkerFirst: WorkerFirst{"api/*"}},
		"does not start with a ": {WorkerFirst: WorkerFirst{"!/a"}},
		"at most 1 MiB":          {Headers: strings.Repeat("#", limits.RuleFileBytes+1)},
	} {
		_, err = f.Seal(t.Context(), "app", upload.ID, rules)
		f.refused(err, want)
	}
	_, site := f.seal(upload.ID, Rules{})
	if got := f.show(site.Serve(t.Context(), request("/empty"))); got != "200" {
		t.Errorf("the empty file gives %q", got)
	}
}

func TestALostFileIsNamedAndCanBeSentAgain(t *testing.T) {
	f := newFixture(t)
	f.upload("/a")
	f.stack.Close()
	shards, err := filepath.Glob(filepath.Join(f.stack.Dir, "drives/*/segments/*"))
	f.check(err)
	for _, shard := range shards {
		f.check(os.Remove(shard))
	}
	f.stack.Open()
	f.Store = New(f.stack.Meta, f.stack.Blobs.Values(), f.now)
	defer f.Close()
	report, err := f.stack.Blobs.Scrub(t.Context(), blobstore.ScrubOptions{})
	if want := []blobstore.Lost{{Script: "app", Key: "/a"}, {Script: "app"}}; err != nil || !slices.Equal(report.Lost, want) {
		t.Errorf("the scrub lost %+v (%v)", report.Lost, err)
	}

	upload, _ := f.upload("/a")
	_, site := f.seal(upload, Rules{})
	if _, err := site.Serve(t.Context(), request("/a")); !errors.Is(err, kvstore.ErrCorrupt) {
		t.Errorf("serving the lost file: got %v", err)
	}
	f.check(f.Put(t.Context(), "app", upload, file("/a").Hash, "", strings.NewReader("/a")))
	if got := f.show(site.Serve(t.Context(), request("/a"))); got != "200 /a" {
		t.Errorf("got %q", got)
	}
	f.wantKeys(keyspace.Blob, 4) // the file and three manifests
}
