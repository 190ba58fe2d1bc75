package pipeline

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// eachReadPath runs a test on stored, untouched and spooled bodies, which must
// all behave alike.
func eachReadPath(t *testing.T, test func(*fixture)) {
	for name, s := range map[string]script{"no script": nil, "untouched": passThrough, "spooled": rewriteReads(bytes.Clone)} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if s != nil {
				f.attach(s)
			}
			test(f)
		})
	}
}

func TestRanges(t *testing.T) {
	eachReadPath(t, func(f *fixture) {
		const whole = "200 10 0123456789 "
		for spec, want := range map[string]string{
			"bytes=-3":                        "206 3 789 bytes 7-9/10",
			"bytes=-30":                       "206 10 0123456789 bytes 0-9/10",
			"bytes=5-999":                     "206 5 56789 bytes 5-9/10",
			"bytes=8-99999999999999999999999": "206 2 89 bytes 8-9/10",
			"bytes=0-0":                       "206 1 0 bytes 0-0/10",
			"bytes=9-":                        "206 1 9 bytes 9-9/10",
			"bytes=10-":                       "416 0  ",
			"bytes=-0":                        "416 0  ",
			"bytes=0-1,4-5":                   whole,
			"bytes=5-2":                       whole,
			"bytes=-":                         whole,
			"bytes=--1":                       whole,
			"bytes=+1-2":                      whole,
			"bytes=3":                         whole,
			"lines=1-2":                       whole,
		} {
			got := f.get("k", Read{Range: spec})
			f.equal(spec, fmt.Sprintf("%d %d %s %s", got.Status, got.Length, got.text, got.Header.Get("content-range")), want)
			head := f.get("k", Read{Range: spec, Head: true})
			if head.Status != got.Status || head.Length != got.Length || head.Body != nil {
				f.Errorf("HEAD with %s: %+v", spec, head)
			}
		}
		f.seed("empty", "")
		f.equal("a range of nothing", f.get("empty", Read{Range: "bytes=0-9"}).Status, 416)
		f.equal("a suffix of nothing", f.get("empty", Read{Range: "bytes=-9"}).Status, 416)
		f.equal("all of nothing", f.get("empty", Read{}).Status, 200)
	})
}

func TestReadConditions(t *testing.T) {
	eachReadPath(t, func(f *fixture) {
		o := f.stat("k")
		etag, then, earlier := quote(o.ETag), web.Date(o.Modified), web.Date(o.Modified.Add(-time.Second))
		for _, c := range []struct {
			header web.Header
			want   int
		}{
			{header("if-match", etag), 200},
			{header("if-match", o.ETag), 200},
			{header("if-match", "*"), 200},
			{header("if-match", `"x"`, "if-match", etag), 200},
			{header("if-match", `"x"`), 412},
			{header("if-match", `""`), 412},
			{header("if-match", "W/"+etag), 412},
			{header("if-none-match", `"x", W/`+etag), 304},
			{header("if-none-match", "*"), 304},
			{header("if-modified-since", then), 304},
			{header("if-modified-since", earlier), 200},
			{header("if-modified-since", "yesterday"), 200},
			{header("if-unmodified-since", then), 200},
			{header("if-unmodified-since", earlier), 412},
			{header("if-match", etag, "if-unmodified-since", earlier), 200},
			{header("if-none-match", `"x"`, "if-modified-since", then), 200},
			{header("if-none-match", etag, "range", "bytes=99-"), 304},
			{header("if-range", etag, "range", "bytes=1-2"), 206},
			{header("if-range", then, "range", "bytes=1-2"), 206},
			{header("if-range", earlier, "range", "bytes=1-2"), 200},
			{header("if-range", "W/"+etag, "range", "bytes=1-2"), 200},
			{header("if-range", `"x"`, "range", "bytes=99-"), 200},
		} {
			got := f.get("k", ReadOf(&web.Request{Header: c.header}))
			f.equal(fmt.Sprint(c.header), got.Status, c.want)
			if got.Status == http.StatusNotModified && (got.Body != nil || got.Header.Get("etag") != etag) {
				f.Errorf("304 for %v: %+v", c.header, got)
			}
		}
	})
}

func TestChecksumComesOnlyWithTheWholeStoredBody(t *testing.T) {
	f := newFixture(t)
	f.seed("k", "hello")
	sum := func(read Read) string { return f.get("k", read).Header.Get("x-amz-checksum-crc32") }
	for range 2 {
		f.equal("asked for", sum(Read{Checksum: true}), "NhCmhg==")
		f.equal("not asked for", sum(Read{}), "")
		f.equal("with a range", sum(Read{Checksum: true, Range: "bytes=0-1"}), "")
		f.attach(passThrough)
	}
	f.attach(rewriteReads(bytes.ToUpper))
	f.equal("changed", sum(Read{Checksum: true}), "")
}

func TestAChangedBodyLosesTheStoredLengthAndETag(t *testing.T) {
	f := newFixture(t)
	f.attach(rewriteReads(func(b []byte) []byte { return bytes.Repeat(b, 10000) }))
	want, stored := strings.Repeat("0123456789", 10000), quote(f.stat("k").ETag)
	if got := f.get("k", Read{}); got.text != want || got.Length != web.UnknownLength || got.Header.Has("etag") {
		t.Errorf("a plain GET should stream with no ETag: %+v", got.Response)
	}
	head := f.get("k", Read{Head: true})
	f.equal("length", head.Length, int64(len(want)))
	f.equal("etag", head.Header.Get("etag"), fmt.Sprintf(`"%x"`, md5.Sum([]byte(want))))
	f.equal("If-Match from a listing", f.get("k", Read{If: Conditions{IfMatch: stored}}).Status, 200)
	f.equal("a cached copy of the stored bytes", f.get("k", Read{If: Conditions{IfNoneMatch: stored}}).Status, 200)
	f.equal("a cached copy of the output", f.get("k", Read{If: Conditions{IfNoneMatch: head.Header.Get("etag")}}).Status, 304)
}

func TestADownloadInRangesSeesOneOutput(t *testing.T) {
	f := newFixture(t)
	runs := 0
	f.attach(rewriteReads(func(b []byte) []byte { runs++; return fmt.Appendf(b, " run %d", runs) }))
	f.request.Header = header("user-agent", "aws-cli/2 m/E,Z", "amz-sdk-invocation-id", "1")
	etag := f.get("k", Read{Head: true}).Header.Get("etag")
	f.request.Header = header("amz-sdk-invocation-id", "2", "user-agent", "aws-cli/2 m/Z,b,E")
	tail := func() string { return f.get("k", Read{Range: "bytes=-5"}).text }
	f.equal("pinned", f.get("k", Read{Range: "bytes=9-", If: Conditions{IfMatch: etag}}).text, "9 run 1")
	f.equal("unpinned", tail(), "run 1")
	for what, change := range map[string]func(){
		"script version": func() { f.version = "2" },
		"object":         func() { f.seed("k", "other") },
		"caller":         func() { f.caller = access.Caller{User: "root", Root: true} },
		"query":          func() { f.request.Query = "width=100" },
		"header":         func() { f.request.Header.Add("cookie", "a=b") },
	} {
		change()
		f.equal("after a change of "+what, tail(), fmt.Sprint("run ", runs))
	}
	f.equal("a plain GET", f.get("k", Read{}).text, fmt.Sprint("other run ", runs))
	f.script = func(*web.Request, func(*web.Request) *web.Response) *web.Response { return text(403, "no") }
	f.equal("a refusal despite the spool", f.get("k", Read{Range: "bytes=-5"}).Status, 403)
}

func TestMetering(t *testing.T) {
	eachReadPath(t, func(f *fixture) {
		f.get("k", Read{})
		f.get("k", Read{Range: "bytes=0-2"})
		f.get("k", Read{Head: true})
		f.get("missing", Read{})
		abandoned := must(must(f.admit("GetObject", access.GetObject, "k")).Get(f.Context(), Read{}))
		must(io.ReadFull(abandoned.Body, make([]byte, 4)))
		abandoned.Close()
		copied := must(must(f.admit("GetObject", access.GetObject, "k")).Get(f.Context(), Read{}))
		must(copied.Body.(io.WriterTo).WriteTo(io.Discard))
		copied.Close()
		must(0, f.put("new", content("hello"), Write{}))
		f.fails("a bad upload", f.put("new", claiming("hello", "jello"), Write{}), errBadDigest)
		f.writer("new").Settle(http.StatusBadRequest)
		f.caller = access.Caller{}
		f.get("k", Read{})
		f.equal("counts", f.counts(), usage.Counts{ClassB: 4, IngressBytes: 5, EgressBytes: 10 + 3 + 4 + 10})
	})
}

func TestPublicReadersLearnNothingOfTags(t *testing.T) {
	f := newFixture(t)
	f.configure(func(c *blobstore.BucketConfig) { c.Public = true })
	f.equal("the owner's count", f.get("k", Read{}).Header.Get("x-amz-tagging-count"), "1")
	f.caller = access.Caller{User: "bob"}
	f.equal("a stranger's count", f.get("k", Read{}).Header.Get("x-amz-tagging-count"), "")
	f.equal("a stranger's listing", f.list("").Status, 403)

	must(f.blobs.CreateBucket(t.Context(), "bobs", "bob"))
	session := must(f.pipeline.Admit(t.Context(), Call{Operation: Operation{Action: access.PutObject}, Caller: f.caller, Bucket: "bobs", Key: "k"}))
	_, err := session.Copy(t.Context(), Source{Bucket: "bkt", Key: "k"}, CopyOptions{})
	f.fails("a copy with the tags", err, access.ErrDenied)
	untagged := CopyOptions{ReplaceTags: true}
	f.equal("copied tags", len(must(session.Copy(t.Context(), Source{Bucket: "bkt", Key: "k"}, untagged)).Tags), 0)
	f.equal("a stranger's buckets", len(must(session.Buckets(t.Context()))), 1)
	f.configure(func(c *blobstore.BucketConfig) { c.Public = false })
	_, err = session.Copy(t.Context(), Source{Bucket: "bkt", Key: "k"}, untagged)
	f.fails("a copy from a private bucket", err, access.ErrDenied)
}
