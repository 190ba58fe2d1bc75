package functions_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

func TestUnreadBodiesKeepTheirIdentity(t *testing.T) {
	f := newFixture(t)
	for _, forward := range []string{"request", "new Request(request)", "request.url, request", "new URL('/other', request.url), {method: 'PUT', body: request.body}"} {
		f.serve(`const r = await fetch(` + forward + `); return new Response(r.body, r)`)
		upload, object := newBody("upload"), newBody("stored object")
		result, err := f.Run(t.Context(), attached(put(upload), func(r *web.Request) *web.Response {
			f.equal(r.Body, io.ReadCloser(upload))
			f.equal(r.Length, upload.length)
			return object.origin(r)
		}))
		f.check(err)
		f.equal(result.Response.Body, io.ReadCloser(object))
		f.equal(fmt.Sprint(result.Response.Length, result.Response.Header), `13 [{etag "1"}]`)
		f.equal(upload.reads.Load()+upload.closes.Load()+object.reads.Load()+object.closes.Load(), int32(0))
	}
}

func TestAnswersThatAreNotReturnedAreClosed(t *testing.T) {
	f := newFixture(t)
	for _, use := range []string{"", "await r.text()", "await r.body.cancel()", "r.text()", "throw 1", "await r.clone().text()",
		"await fetch(request.url, {method: 'PUT', body: r.body})"} {
		f.serve(`const r = await fetch(request); ` + use + `; return new Response("own")`)
		object := newBody("object")
		_, err := f.run(attached(get("test", "/"), func(r *web.Request) *web.Response {
			if r.Method == "PUT" {
				return describe(r)
			}
			return object.origin(r)
		}))
		f.equal(err != nil, use == "throw 1")
		f.eventually("closing after "+use, func() bool { return object.closes.Load() == 1 })
	}
}

func TestBodiesOfAnySizeGoThroughAScript(t *testing.T) {
	f := newFixture(t)
	f.serve(`
		const copy = request.clone();
		const sent = await (await fetch(request)).text();
		const again = await fetch(request.url, {method: "PUT", body: await copy.bytes()});
		return new Response(sent === await again.clone().text() ? again.body : "the copies differ")`)
	for _, size := range []int{0, 1, 64 << 10, 64<<10 + 1, 256 << 10, 3<<20 + 5} {
		text := strings.Repeat("0123456", size/7+1)[:size]
		for _, length := range []int64{int64(size), web.UnknownLength} {
			upload := newBody(text)
			upload.length = length
			f.answers(attached(put(upload), describe), "PUT http://example.test:9000/key "+text)
		}
	}
}

func TestBrokenUploadIsNeverTakenForWhole(t *testing.T) {
	f := newFixture(t)
	broken := func() *body { // the error follows the last byte, as a checksum's does
		return &body{reader: io.MultiReader(strings.NewReader("data"), iotest.ErrReader(io.ErrNoProgress)), length: 4}
	}
	f.serve(`return new Response(await request.text())`)
	_, err := f.run(put(broken()))
	f.fails(err, invoke.ErrFailed, "read the body")
	f.fails(err, io.ErrNoProgress, "")
	f.refuses(put(&body{reader: strings.NewReader("short"), length: 9}), "not the one declared")

	f.serve(`return new Response(request.clone().body)`)
	_, err = f.run(put(broken()))
	f.fails(err, io.ErrUnexpectedEOF, "read the body")
}

func TestRequestBodyIsLeftAloneAfterTheAnswer(t *testing.T) {
	f := newFixture(t)
	f.serve(`ctx.waitUntil(fetch(request.url).then(() => request.text())); return new Response("early")`)
	upload, answered := newBody("late"), make(chan struct{})
	f.answers(attached(put(upload), func(r *web.Request) *web.Response { <-answered; return describe(r) }), "early")
	close(answered)
	f.logs("cannot be used after the response has been sent")
	f.equal(upload.reads.Load(), int32(0))

	f.serve(`ctx.waitUntil(fetch(request)); return new Response("accepted")`)
	stored := ""
	f.answers(attached(put(newBody("in time")), func(r *web.Request) *web.Response {
		content, _ := io.ReadAll(r.Body)
		stored = string(content)
		return &web.Response{Status: 200}
	}), "accepted")
	f.equal(stored, "in time")
}

func TestOnlyTheRequestsOwnHostLeadsToItsBucket(t *testing.T) {
	f := newFixture(t)
	f.connect()
	f.serve(`return fetch(request.headers.get("to") ?? request)`)
	to := func(url string) invoke.Call {
		call := attached(get("test", "/"), describe)
		call.Request.Header.Add("to", url)
		return call
	}
	f.answers(attached(get("test", "//a/../%7e{"), describe), "GET http://example.test:9000//a/../%7e{")
	f.answers(to("http://EXAMPLE.test:9000/a/../b c?d#e"), "GET http://example.test:9000/b%20c?d")
	for _, url := range []string{"http://else.test:9000/", "http://example.test/", "http://example.test:9000@else.test/"} {
		f.refuses(to(url), "there is no host")
	}
	f.refuses(to("ftp://example.test:9000/"), "only http and https")
	f.refuses(get("test", "/"), "there is no host")

	f.serve(`const all = await Promise.allSettled(Array.from({length: 1001}, () => fetch(request).then(r => r.text())));
		return Response.json(all.filter(r => r.reason).map(r => r.reason.message))`)
	f.answers(attached(get("test", "/"), describe), `["too many subrequests: the limit is 1000"]`)
}

func TestPassThroughOnException(t *testing.T) {
	f := newFixture(t)
	f.serve(`ctx.passThroughOnException(); throw new Error("oops")`)
	f.answers(attached(put(newBody("whole")), describe), "PUT http://example.test:9000/key whole")
	f.refuses(get("test", "/"), "oops")

	f.serve(`ctx.passThroughOnException(); await request.text(); throw new Error("spent")`)
	f.refuses(attached(put(newBody("whole")), describe), "spent")
}

func TestScriptCannotLieAboutFraming(t *testing.T) {
	f := newFixture(t)
	f.serve(`return new Response(request.method == "HEAD" ? null : "abc", {headers: {"content-length": "9", "transfer-encoding": "chunked", "content-type": "a/b"}})`)
	for method, length := range map[string]int{"GET": 3, "HEAD": 9} {
		call := get("test", "/")
		call.Request.Method = method
		result, err := f.Run(t.Context(), call)
		f.check(err)
		f.equal(fmt.Sprint(result.Response.Length, result.Response.Header), fmt.Sprint(length, " [{content-type a/b}]"))
	}
}

func TestCallerThatGivesUpCancelsTheScriptsFetch(t *testing.T) {
	f := newFixture(t)
	f.serve(`return fetch(request)`)
	ctx, cancel := context.WithCancel(t.Context())
	call, cancelled := get("test", "/"), make(chan struct{})
	call.Origin = func(ctx context.Context, _ *web.Request) (*web.Response, error) {
		cancel()
		<-ctx.Done()
		close(cancelled)
		return nil, ctx.Err()
	}
	_, err := f.Run(ctx, call)
	f.fails(err, context.Canceled, "")
	<-cancelled
}
