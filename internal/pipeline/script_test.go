package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// everyWayIn tries each operation that could read or change the key "k".
func (f *fixture) everyWayIn() map[string]func() error {
	ctx, k := f.Context(), Source{Bucket: "bkt", Key: "k"}
	read := func(r Read) func() error {
		return func() error { return second(f.writer("k").Get(ctx, r)) }
	}
	return map[string]func() error{
		"get":       read(Read{}),
		"head":      read(Read{Head: true}),
		"range":     read(Read{Range: "bytes=0-1"}),
		"condition": read(Read{If: Conditions{IfNoneMatch: "*"}}),
		"put":       func() error { return f.put("k", content("new"), Write{}) },
		"delete":    func() error { return second(f.writer("k").Delete(ctx, Conditions{})) },
		"batch":     func() error { return f.writer("").DeleteAll(ctx, []Deletion{{Key: "other"}, {Key: "k"}})[1].Err },
		"complete":  func() error { return second(f.writer("k").Complete(ctx, f.assemble("k", "new"), Conditions{})) },
		"copy from": func() error { return second(f.writer("leak").Copy(ctx, k, CopyOptions{})) },
		"copy onto": func() error {
			f.seed("source", "new")
			return second(f.writer("k").Copy(ctx, Source{Bucket: "bkt", Key: "source"}, CopyOptions{}))
		},
		"copy a part": func() error {
			upload := must(f.blobs.CreateUpload(ctx, f.bucket(), "leak", blobstore.UploadOptions{}))
			return second(f.writer("leak").CopyPart(ctx, upload, 1, k, "bytes=0-1"))
		},
	}
}

func second[T any](_ T, err error) error { return err }

func guard(answer func() *web.Response) script {
	return func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		if r.Path == "/k" {
			return answer()
		}
		return fetch(r)
	}
}

func TestAGuardHasNoWayRoundIt(t *testing.T) {
	f := newFixture(t)
	f.attach(guard(func() *web.Response { return text(403, "keep\r\n\x1bout") }))
	for name, try := range f.everyWayIn() {
		refusal, ok := errors.AsType[*Refusal](try())
		if !ok || refusal.Status != 403 || refusal.Error() != "keep out" {
			t.Errorf("%s: got %v", name, refusal)
		}
	}
	f.script = guard(func() *web.Response { return nil })
	for name, try := range f.everyWayIn() {
		f.fails(name+" when the script throws", try(), invoke.ErrFailed)
	}
	f.pipeline.scripts = nil
	for name, try := range f.everyWayIn() {
		f.fails(name+" when the script is gone", try(), invoke.ErrNoScript)
	}
	f.equal("stored", f.stored("k")+"|"+f.stored("leak"), "0123456789|absent")
}

func TestWhatAScriptSees(t *testing.T) {
	f := newFixture(t)
	f.attach(passThrough)
	for name, want := range map[string]string{
		"head":        "GetObject GET /k",
		"complete":    "PutObject PUT /k",
		"copy from":   "GetObject GET /k, PutObject PUT /leak",
		"copy a part": "GetObject GET /k",
		"batch":       "DeleteObject DELETE /k, DeleteObject DELETE /other",
	} {
		f.seed("k", "0123456789")
		f.fails(name, f.everyWayIn()[name](), nil)
		f.equal(name, f.events(), want)
	}
}

func TestARedirectIsNeverTakenForSuccess(t *testing.T) {
	f := newFixture(t)
	f.attach(guard(func() *web.Response { return text(302, "elsewhere") }))
	f.equal("get", f.get("k", Read{Range: "bytes=0-1"}).text, "elsewhere")
	for _, name := range []string{"batch", "complete", "copy from", "copy onto", "copy a part"} {
		f.equal(name, Status(f.everyWayIn()[name]()), 403)
	}
}

func TestCredentialsAreHiddenFromTheScript(t *testing.T) {
	f := newFixture(t)
	f.attach(passThrough)
	f.request.Query = "X-Amz-Signature=s&w=1%202&%58-Amz-Credential=c&x-id=PutObject&AWSAccessKeyId=a&Signature=s&Expires=1"
	f.request.Header = header("authorization", "AWS4-HMAC-SHA256 Credential=c", "x-amz-security-token", "t", "x-amz-date", "d",
		"amz-sdk-request", "r", "content-md5", "m", "content-length", "99", "if-none-match", "*", "authorization", "Bearer b", "cookie", "c")
	must(0, f.put("new", content("hello"), Write{}))
	call := f.seen[0]
	f.equal("url", call.Request.URL(), "http://localhost/new?w=1%202")
	f.equal("header", fmt.Sprint(call.Request.Header), "[{authorization Bearer b} {cookie c} {content-length 5}]")
	f.equal("event", *call.Bucket, invoke.BucketEvent{Bucket: "bkt", Key: "new", Operation: "PutObject", Caller: "ann"})
}

func TestEveryKeyHasOneSpellingOrIsRefused(t *testing.T) {
	f := newFixture(t)
	f.attach(passThrough)
	for key, path := range map[string]string{
		"a+ b@c=d": "/a+%20b@c=d", "/a//b/": "//a//b/", `%2e%2e\?#`: "/%252e%252e%5C%3F%23", "é\t\n": "/%C3%A9%09%0A", "...": "/...",
	} {
		must(0, f.put(key, content(key), Write{}))
		f.equal("path", f.events(), "PutObject PUT "+path)
		f.equal("stored", f.stored(key), key)
	}
	for _, key := range []string{".", "..", "a/../k", "./k", "a/."} {
		f.fails("admit "+key, second(f.admit("GetObject", access.GetObject, key)), ErrDotSegment)
		f.fails("batch "+key, f.writer("").DeleteAll(t.Context(), []Deletion{{Key: key}})[0].Err, ErrDotSegment)
		f.fails("copy "+key, second(f.writer("x").Copy(t.Context(), Source{Bucket: "bkt", Key: key}, CopyOptions{})), ErrDotSegment)
	}
	f.equal("events", f.events(), "")
}

func TestFetchHasOnlyTheCallersRights(t *testing.T) {
	f := newFixture(t)
	f.attach(func(_ *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		var statuses []int
		for _, line := range []string{"GET /k", "GET /", "PUT /k", "DELETE /k", "POST /k"} {
			method, path, _ := strings.Cut(line, " ")
			statuses = append(statuses, replyOf(fetch(&web.Request{Method: method, Path: path}), nil).Status)
		}
		return text(200, fmt.Sprint(statuses))
	})
	f.caller = access.Caller{}
	f.equal("private", f.get("k", Read{}).Status, 403)
	f.equal("events", f.events(), "")

	f.configure(func(c *blobstore.BucketConfig) { c.Script = &blobstore.Attachment{Name: "test", Anonymous: true} })
	f.equal("gatekeeper", f.get("k", Read{}).text, "[403 403 403 403 405]")
	f.equal("gatekeeper's listing", f.list("").text, "[403 403 403 403 405]")
	for _, unseen := range []string{"CreateMultipartUpload", "UploadPart", "CopyObject", "PutObjectTagging"} {
		f.fails(unseen, second(f.admit(unseen, access.PutObject, "k")), access.ErrDenied)
	}
	f.caller = access.Caller{User: "bob"}
	f.equal("a signed stranger", f.get("k", Read{}).Status, 403)

	f.configure(func(c *blobstore.BucketConfig) { c.Public = true })
	f.equal("public", f.get("k", Read{}).text, "[200 403 403 403 405]")
	f.equal("stored", f.stored("k"), "0123456789")
}

func TestAScriptSeesAndSteersAListing(t *testing.T) {
	f := newFixture(t)
	f.seed("ann/a b", "")
	f.request.Query = "prefix=decoy&prefix=a+b&continuation-token=t&list-type=2"
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		f.equal("query", r.Query, "list-type=2&max-keys=10&prefix=a+b")
		prefix := "ann/" + must(url.ParseQuery(r.Query)).Get("prefix")
		return fetch(&web.Request{Method: http.MethodGet, Path: "/", Query: "prefix=" + url.QueryEscape(prefix)})
	})
	f.equal("listing", f.list("a b").text, "ann/a b")
	f.equal("events", f.events(), "ListObjects GET /")
}

func TestTheBucketsOwnFailureKeepsItsIdentity(t *testing.T) {
	f := newFixture(t)
	f.attach(passThrough)
	f.fails("passed on", second(f.writer("missing").Get(t.Context(), Read{})), blobstore.ErrNoObject)
	f.script = rewriteReads(bytes.ToUpper)
	refusal, _ := errors.AsType[*Refusal](second(f.writer("missing").Get(t.Context(), Read{})))
	if refusal == nil || refusal.Cause != nil || !refusal.Missing {
		t.Errorf("rewritten: %#v", refusal)
	}
	f.script = guard(func() *web.Response { return text(403, strings.Repeat("x", maxAnswerBytes+1)) })
	f.equal("an endless refusal", f.get("k", Read{}).Status, 500)
}

func TestABodyCannotBeStoredAfterTheAnswer(t *testing.T) {
	f := newFixture(t)
	var later func() int
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		later = func() int { return fetch(r).Status }
		return text(202, "accepted")
	})
	f.equal("answer", replyOf(f.writer("k").Put(t.Context(), content("new"), Write{})).text, "accepted")
	f.equal("the late fetch", later(), 400)
	f.equal("stored", f.stored("k"), "0123456789")
}
