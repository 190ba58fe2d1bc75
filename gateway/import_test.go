package gateway

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestImportCopiesWhatTheSourceHasAndKeepsLocalChanges(t *testing.T) {
	m := newMove(t)
	const odd = "/a%20b%2B%25/%E6%97%A5%01"
	m.from.s3Call("PUT", "/old"+odd, "odd", 200, "", "content-type", "text/x-odd", "content-encoding", "gzip", "cache-control", "max-age=5",
		"expires", "0", "x-amz-meta-kind", "small", "x-amz-tagging", "a=1&b=x%20y", "x-amz-server-side-encryption", "AES256")
	m.from.s3Call("PUT", "/old/summed", "hello", 200, "", "x-amz-checksum-crc32", "NhCmhg==")
	m.from.s3Call("PUT", "/old/folder/", "", 200, "")
	large := m.from.putUnevenParts()
	for _, key := range []string{"changed", "written", "deleted"} {
		m.from.s3Call("PUT", "/old/"+key, "one", 200, "")
	}
	if p := m.run("copied 7, present 0, kept 0, deleted 0, failed 0"); p.SizeOnly != 0 || p.DoneBytes != int64(len(large)+17) {
		t.Errorf("got %+v", p)
	}
	for _, path := range []string{odd, "/summed", "/folder/", "/large"} {
		want, got := m.from.objectHead("/old"+path), m.to.objectHead("/new"+path)
		for _, name := range []string{"etag", "content-length", "content-type", "content-encoding", "cache-control", "expires",
			"x-amz-meta-kind", "x-amz-tagging-count", "x-amz-checksum-crc32", "x-amz-server-side-encryption", "x-ledge-import"} {
			if got.Get(name) != want.Get(name) {
				t.Errorf("%s: %s is %q, want %q", path, name, got.Get(name), want.Get(name))
			}
		}
	}
	m.to.s3Call("GET", "/new"+odd+"?tagging", "", 200, "<Value>x y</Value>")
	m.to.s3Call("GET", "/new/large", "", 200, large)

	for _, key := range []string{"changed", "written", "deleted"} {
		m.from.s3Call("PUT", "/old/"+key, "two", 200, "")
	}
	m.to.s3Call("PUT", "/new/written", "mine", 200, "")
	m.to.s3Call("DELETE", "/new/deleted", "", 204, "")
	m.run("copied 1, present 4, kept 1, deleted 1, failed 0")
	m.to.s3Call("GET", "/new/changed", "", 200, "two")
	m.to.s3Call("GET", "/new/written", "", 200, "mine")
	m.expectReads("/old/large", 3)

	must(m.to.admin.StopImport(t.Context(), "new", true))
	if err := m.to.stack.blobs.Maintain(t.Context()); err != nil {
		t.Fatal(err)
	}
	m.run("copied 1, present 5, kept 1, deleted 0, failed 0")
}

func TestImportNeverUndoesAChangeMadeWhileItCopies(t *testing.T) {
	m := newMove(t)
	m.to.s3Call("PUT", "/new", "", 200, "")
	m.from.s3Call("PUT", "/old/a", "theirs", 200, "")
	m.onRead("/old/a", func(*http.Response) { m.to.s3Call("DELETE", "/new/a", "", 204, "") })
	m.run("copied 0, present 0, kept 0, deleted 1, failed 0")

	m.to.s3Call("PUT", "/new?versioning", "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>", 200, "")
	m.from.s3Call("PUT", "/old/b", "theirs", 200, "")
	m.onRead("/old/b", func(*http.Response) { m.to.s3Call("PUT", "/new/b", "mine", 200, "") })
	m.run("copied 0, present 0, kept 1, deleted 1, failed 0")
	m.to.s3Call("GET", "/new/a", "", 404, "NoSuchKey")
	m.to.s3Call("GET", "/new/b", "", 200, "mine")
}

func replaceBody(r *http.Response, edit func([]byte) []byte) {
	defer r.Body.Close()
	r.Body = io.NopCloser(strings.NewReader(string(edit(must(io.ReadAll(r.Body))))))
}

// refuseAs turns an answer into an S3 error.
func refuseAs(r *http.Response, status int, code string) {
	_ = r.Body.Close() // it is not wanted
	r.StatusCode, r.Header, r.ContentLength = status, http.Header{}, -1
	r.Body = io.NopCloser(strings.NewReader("<Error><Code>" + code + "</Code></Error>"))
}

func TestImportVerifiesAndResumes(t *testing.T) {
	m := newMove(t)
	flip := func(r *http.Response) {
		replaceBody(r, func(b []byte) []byte { return append(b[1:], b[0]) })
	}
	m.from.s3Call("PUT", "/old/small", "0123456789", 200, "")
	m.onRead("/old/small", flip)
	if p := m.run("copied 0, present 0, kept 0, deleted 0, failed 1"); !strings.Contains(p.Failures[0].Cause, "does not match") {
		t.Errorf("got %+v", p.Failures)
	}
	m.to.s3Call("GET", "/new/small", "", 404, "NoSuchKey")

	m.onRead("/old/small", func(r *http.Response) { replaceBody(r, func(b []byte) []byte { return b[:min(4, len(b))] }) })
	m.run("copied 1, present 0, kept 0, deleted 0, failed 0")
	m.to.s3Call("GET", "/new/small", "", 200, "0123456789")

	// The first attempt has a damaged part, and the second is cut short after two good ones.
	large := m.from.putUnevenParts()
	var damage sync.Once
	m.onRead("/old/large", func(r *http.Response) {
		if r.ContentLength == 77 {
			r.StatusCode = http.StatusForbidden
			damage.Do(func() { r.StatusCode = http.StatusPartialContent; flip(r) })
			for r.StatusCode == http.StatusForbidden && m.partsCopied() < 2 && t.Context().Err() == nil {
				time.Sleep(5 * time.Millisecond)
			}
		}
	})
	m.run("copied 0, present 1, kept 0, deleted 0, failed 1")
	m.expectReads("/old/large", 6)
	m.tamper.Store(nil)
	m.run("copied 1, present 1, kept 0, deleted 0, failed 0")
	m.expectReads("/old/large", 7)
	m.to.s3Call("GET", "/new/large", "", 200, large)
}

// partsCopied counts the parts of 5 MiB that the bucket holds.
func (m *move) partsCopied() int64 {
	return must(m.to.admin.Quota(m.to.t.Context(), "new")).StoredBytes / (5 << 20)
}

func TestImportFromASourceThatHidesItsPartsAndTagCounts(t *testing.T) {
	m := newMove(t)
	large := m.from.putUnevenParts()
	m.tamper.Store(new(func(r *http.Response) {
		r.Header.Del("x-amz-tagging-count")
		if r.Request.URL.Query().Has("partNumber") {
			r.StatusCode = http.StatusNotImplemented
		}
	}))
	if p := m.run("copied 1, present 0, kept 0, deleted 0, failed 0"); p.SizeOnly != 1 {
		t.Errorf("got %+v", p)
	}
	m.run("copied 0, present 1, kept 0, deleted 0, failed 0")
	m.to.s3Call("GET", "/new/large?tagging", "", 200, "<Value>xl</Value>")
	m.to.s3Call("GET", "/new/large", "", 200, large)
}

func TestImportFailsForAnObjectThatIsListedButNotFound(t *testing.T) {
	m := newMove(t)
	for _, key := range []string{"gone", "gone-not", "hidden"} {
		m.from.s3Call("PUT", "/old/"+key, "x", 200, "")
	}
	m.tamper.Store(new(func(r *http.Response) {
		if r.Request.URL.Path == "/old/gone" {
			m.from.s3Call("DELETE", "/old/gone", "", 204, "")
		}
		if r.Request.URL.Path == "/old/hidden" {
			r.StatusCode = http.StatusNotFound
		}
	}))
	if p := m.run("copied 1, present 0, kept 0, deleted 0, failed 1"); p.Vanished != 1 || len(p.Failures) != 1 || p.Failures[0].Key != "hidden" {
		t.Errorf("got %+v", p)
	}
}

func TestImportGoesOnPastObjectsThatCannotBeRead(t *testing.T) {
	m := newMove(t)
	key, sum := strings.Repeat("k", 32), md5.Sum([]byte(strings.Repeat("k", 32)))
	const sse = "x-amz-server-side-encryption-customer-"
	var writers sync.WaitGroup
	for i := range 100 {
		writers.Go(func() {
			m.from.s3Call("PUT", fmt.Sprint("/old/a/", i), "", 200, "", sse+"algorithm", "AES256",
				sse+"key", base64.StdEncoding.EncodeToString([]byte(key)), sse+"key-md5", base64.StdEncoding.EncodeToString(sum[:]))
		})
	}
	writers.Wait()
	m.from.putUnevenParts()
	m.from.s3Call("PUT", "/old/z", "behind", 200, "")
	m.tamper.Store(new(func(r *http.Response) {
		r.Header.Del("x-amz-tagging-count")
		if r.Request.URL.Query().Has("tagging") {
			refuseAs(r, http.StatusForbidden, "AccessDenied")
		} else if r.Request.URL.Path == "/old/large" && r.Request.Method == http.MethodGet {
			refuseAs(r, http.StatusForbidden, "InvalidObjectState")
		}
	}))
	m.request.Parallel = 1
	if p := m.run("copied 1, present 0, kept 0, deleted 0, failed 101"); !strings.Contains(p.Failures[0].Cause, "customer's key") || !p.TagsRefused {
		t.Errorf("got %+v", p)
	}
	if open := m.to.s3Call("GET", "/new?uploads", "", 200, ""); strings.Contains(open, "<Upload>") {
		t.Errorf("an archived object left an upload: %s", open)
	}
}

func TestImportRefusesABadSourceAndMakesNoBucket(t *testing.T) {
	m := newMove(t)
	for want, spoil := range map[string]func(*adminapi.ImportRequest){
		"SignatureDoesNotMatch": func(r *adminapi.ImportRequest) { r.Source.SecretKey = "wrong" },
		"NoSuchBucket":          func(r *adminapi.ImportRequest) { r.Source.Bucket = "nowhere" },
		"must be a URL":         func(r *adminapi.ImportRequest) { r.Source.Endpoint = "ftp://127.0.0.1" },
		"its own source":        func(r *adminapi.ImportRequest) { r.Source.Endpoint, r.Source.Bucket = m.to.Info.Endpoint, "new" },
		"without the bucket":    func(r *adminapi.ImportRequest) { r.Source.Endpoint += "/old" },
		"no PEM":                func(r *adminapi.ImportRequest) { r.Source.CABundle = "text" },
		"from 1 to":             func(r *adminapi.ImportRequest) { r.Parallel = -1 },
	} {
		request := m.request
		spoil(&request)
		if _, err := m.to.admin.RunImport(t.Context(), "new", request, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	m.to.s3Call("HEAD", "/new", "", 404, "")
}
