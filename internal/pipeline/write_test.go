package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// eachWritePath runs a test on direct, untouched and rewritten writes. as gives
// what the path stores for a text.
func eachWritePath(t *testing.T, test func(f *fixture, as func(string) string)) {
	for name, s := range map[string]script{"no script": nil, "untouched": passThrough, "changed": shoutWrites} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if s != nil {
				f.attach(s)
			}
			test(f, func(text string) string {
				if name == "changed" {
					return strings.ToUpper(text) + "!"
				}
				return text
			})
		})
	}
}

func TestAttributesSurviveTheTripThroughHeaders(t *testing.T) {
	eachWritePath(t, func(f *fixture, as func(string) string) {
		f.request.Header = header("content-encoding", "gzip, aws-chunked", "x-amz-meta-foo", "x", "x-amz-meta-foo", "y",
			"x-amz-meta-empty", "", "cache-control", "no-cache", "x-amz-tagging", "a+b=c%26d&bare", "cookie", "secret")
		must(0, f.put("k", content("hello"), must(WriteOf(f.request.Header))))
		o := f.stat("k")
		f.equal("body", f.stored("k"), as("hello"))
		f.equal("attributes", fmt.Sprint(o.Header, o.Tags),
			"[{content-encoding gzip} {x-amz-meta-foo x,y} {x-amz-meta-empty } {cache-control no-cache}] [{a b c&d} {bare }]")
		f.equal("algorithm", o.Checksum.Algorithm, checksum.CRC32)
		f.equal("default type", f.get("k", Read{}).Header.Get("content-type"), "binary/octet-stream")
	})
}

func TestAttributeLimits(t *testing.T) {
	long := strings.Repeat
	for _, c := range []struct {
		name, value string
		want        error
	}{
		{"x-amz-meta-a", long("v", MaxMetadataBytes-1), nil},
		{"x-amz-meta-a", long("v", MaxMetadataBytes), ErrMetadataTooLarge},
		{"content-type", long("v", MaxHeaderBytes+1), ErrMetadataTooLarge},
		{"content-type", "a\r\nset-cookie: b", ErrInvalidArgument},
		{"x-amz-tagging", long("é", maxTagKeyChars) + "=" + long("é", maxTagValueChars), nil},
		{"x-amz-tagging", long("k", maxTagKeyChars+1), ErrInvalidTag},
		{"x-amz-tagging", "k=" + long("v", maxTagValueChars+1), ErrInvalidTag},
		{"x-amz-tagging", "a&b&c&d&e&f&g&h&i&j", nil},
		{"x-amz-tagging", "a&b&c&d&e&f&g&h&i&j&k", ErrInvalidTag},
		{"x-amz-tagging", "a=1&a=2", ErrInvalidTag},
		{"x-amz-tagging", "=1", ErrInvalidTag},
		{"x-amz-tagging", "a=%ff", ErrInvalidTag},
		{"x-amz-tagging", "a=%zz", ErrInvalidArgument},
	} {
		if _, err := attributesOf(header(c.name, c.value)); !errors.Is(err, c.want) {
			t.Errorf("%s: %.30q gave %v, want %v", c.name, c.value, err, c.want)
		}
	}
}

func TestABadBodyStoresNothing(t *testing.T) {
	eachWritePath(t, func(f *fixture, _ func(string) string) {
		cut := content("hello")
		cut.Body = io.MultiReader(strings.NewReader("he"), iotest.ErrReader(io.ErrUnexpectedEOF))
		f.fails("cut off", f.put("k", cut, Write{}), io.ErrUnexpectedEOF)
		f.fails("wrong digest", f.put("k", claiming("hello", "jello"), Write{}), errBadDigest)
		f.fails("too short", f.put("k", claiming("hell", "hello"), Write{}), blobstore.ErrIncomplete)
		f.fails("too long", f.put("k", claiming("hello!", "hello"), Write{}), blobstore.ErrIncomplete)
		f.fails("not empty", f.put("k", claiming("x", ""), Write{}), blobstore.ErrIncomplete)
		f.equal("the old object", f.stored("k"), "0123456789")
	})
}

func TestAWriteMadeFromPartOfABodyWaitsForAllOfIt(t *testing.T) {
	f := newFixture(t)
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		first := make([]byte, 2)
		must(io.ReadFull(r.Body, first))
		if answer := fetch(withBody(r, "/preview", string(first))); answer.Status != 200 {
			return text(200, "the script ignores the failure")
		}
		return fetch(withBody(r, r.Path, string(must(io.ReadAll(r.Body)))))
	})
	f.fails("a bad body", f.put("k", claiming("hello", "hellO"), Write{}), errBadDigest)
	f.equal("its preview", f.stored("preview"), "absent")
	must(0, f.put("k", content("hello"), Write{}))
	f.equal("a good body", f.stored("preview")+"|"+f.stored("k"), "he|llo")
}

func TestAScriptsOwnWritesLeaveTheClientsAlone(t *testing.T) {
	f := newFixture(t)
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		f.equal("the log's status", fetch(withBody(r, "/k", "log")).Status, 200)
		moved := *r
		moved.Path = "/inbox" + r.Path
		return fetch(&moved)
	})
	create := Write{If: Conditions{IfNoneMatch: "*"}}
	must(0, f.put("new", content("hello"), create))
	f.fails("the condition follows the body", f.put("new", content("again"), create), ErrPrecondition)
	f.equal("stored", f.stored("k")+"|"+f.stored("new")+"|"+f.stored("inbox/new"), "log|absent|hello")
	f.equal("further fetches that count", f.counts().ClassA, int64(2))
}

func TestAScriptCannotAcknowledgeAFailedWrite(t *testing.T) {
	f := newFixture(t)
	var added web.Header
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		if r.Method == http.MethodGet {
			return fetch(r)
		}
		r.Header = append(r.Header, added...)
		must(drain(fetch(r)))
		return text(http.StatusOK, "done")
	})
	ctx, stale := f.Context(), Conditions{IfMatch: `"stale"`}
	f.fails("a put", f.put("k", content("x"), Write{If: stale}), ErrPrecondition)
	_, err := f.writer("k").Delete(ctx, stale)
	f.fails("a delete", err, ErrPrecondition)
	_, err = f.writer("k").Copy(ctx, Source{Bucket: "bkt", Key: "k"}, CopyOptions{Write: Write{If: stale}})
	f.fails("a copy", err, ErrPrecondition)
	assembly := f.assemble("k", "parts")
	_, err = f.writer("k").Complete(ctx, assembly, stale)
	f.fails("a completion", err, ErrPrecondition)
	_, err = f.blobs.Upload(ctx, f.bucket(), "k", assembly.Upload.ID)
	f.fails("its upload", err, nil)

	added = header("x-amz-meta-a", strings.Repeat("v", MaxMetadataBytes))
	f.fails("a put that the script spoiled", f.put("k", content("x"), Write{}), ErrMetadataTooLarge)
	added = header("if-none-match", "*")
	f.fails("the script's own condition", f.put("k", content("x"), Write{}), nil)
	f.equal("stored", f.stored("k"), "0123456789")
}

func TestAnAbandonedFetchIsTheScriptsFailure(t *testing.T) {
	f := newFixture(t)
	f.attach(func(r *web.Request, _ func(*web.Request) *web.Response) *web.Response {
		abandoned, cancel := context.WithCancel(f.Context())
		cancel()
		must(drain(must(f.seen[0].Origin(abandoned, r))))
		return text(http.StatusOK, "done")
	})
	f.fails("the put", f.put("k", content("x"), Write{}), invoke.ErrFailed)
	f.equal("stored", f.stored("k"), "0123456789")
}

func TestWriteConditionsAreAtomic(t *testing.T) {
	eachWritePath(t, func(f *fixture, as func(string) string) {
		var won atomic.Int32
		var group sync.WaitGroup
		for range 32 {
			group.Go(func() {
				if err := f.put("lock", content("x"), Write{If: Conditions{IfNoneMatch: "*"}}); err == nil {
					won.Add(1)
				} else if !errors.Is(err, blobstore.ErrContended) {
					f.fails("a loser", err, ErrPrecondition)
				}
			})
		}
		group.Wait()
		f.equal("winners", won.Load(), int32(1))

		current := Conditions{IfMatch: quote(f.stat("k").ETag)}
		f.fails("a missing key", f.put("missing", content("x"), Write{If: current}), blobstore.ErrNoObject)
		f.fails("a true match", f.put("k", content("x"), Write{If: current}), nil)
		f.fails("a stale match", f.put("k", content("y"), Write{If: current}), ErrPrecondition)
		_, err := f.writer("k").Delete(f.Context(), current)
		f.fails("a stale delete", err, ErrPrecondition)
		_, err = f.writer("k").Complete(f.Context(), f.assemble("k", "z"), current)
		f.fails("a stale completion", err, ErrPrecondition)
		f.equal("stored", f.stored("k"), as("x"))
	})
}

func TestCompletionEndsTheUpload(t *testing.T) {
	eachWritePath(t, func(f *fixture, as func(string) string) {
		assembly := f.assemble("big", "parts")
		object := must(f.writer("big").Complete(f.Context(), assembly, Conditions{}))
		f.equal("body", f.stored("big"), as("parts"))
		f.equal("etag", object.ETag, f.stat("big").ETag)
		f.equal("kept its parts", object.Parts == 1, as("x") == "x")
		_, err := f.blobs.Upload(f.Context(), f.bucket(), "big", assembly.Upload.ID)
		f.fails("the upload", err, blobstore.ErrNoUpload)
	})
}

func TestCopy(t *testing.T) {
	eachWritePath(t, func(f *fixture, as func(string) string) {
		ctx, source := f.Context(), Source{Bucket: "bkt", Key: "k"}
		plain := must(f.writer("copy").Copy(ctx, source, CopyOptions{}))
		f.equal("body", f.stored("copy"), as("0123456789"))
		f.equal("inherited", fmt.Sprint(plain.Tags, plain.Checksum.Algorithm), "[{a b c&d}] CRC32")

		options := CopyOptions{ReplaceHeader: true, ReplaceTags: true, Algorithm: checksum.SHA1}
		options.Header = header("x-amz-meta-a", "b")
		replaced := must(f.writer("copy").Copy(ctx, source, options))
		f.equal("replaced", fmt.Sprint(replaced.Header, replaced.Tags, replaced.Checksum.Algorithm), "[{x-amz-meta-a b}] [] SHA1")

		upload := must(f.blobs.CreateUpload(ctx, f.bucket(), "big", blobstore.UploadOptions{}))
		for spec, want := range map[string]int64{"": 10, "bytes=2-4": 3, "bytes=2-10": 416, "bytes=10-11": 416, "bytes=2-": 400, "2-4": 400} {
			part, err := f.writer("big").CopyPart(ctx, upload, 1, source, spec)
			if err != nil {
				part.Size = int64(Status(err))
			}
			f.equal("the size or status of part "+spec, part.Size, want)
		}

		source.If.IfNoneMatch = f.stat("k").ETag
		_, err := f.writer("copy").Copy(ctx, source, CopyOptions{})
		f.fails("an unchanged source", err, ErrPrecondition)
	})
}
