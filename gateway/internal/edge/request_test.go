package edge

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

// record starts a server that passes on each request after reading its body.
func record(t *testing.T) (*client, <-chan *web.Request) {
	seen := make(chan *web.Request, 16)
	return dial(t, start(t, func(ctx context.Context, r *web.Request) *web.Response {
		echo(ctx, r)
		seen <- r
		return text("")
	})), seen
}

func TestTargetArrivesAsSent(t *testing.T) {
	c, seen := record(t)
	for _, tc := range []struct{ target, host, path, query string }{
		{"/b/a//c/../d%2Fe", "example.test", "/b/a//c/../d%2Fe", ""},
		{"/B/Dir/?a=b+c&d=%zz?", "example.test", "/B/Dir/", "a=b+c&d=%zz?"},
		{"//a+b%zz", "example.test", "//a+b%zz", ""},
		{"/x?u=http://y/z", "example.test", "/x", "u=http://y/z"},
		{"http://Other.test:81/a/./b?c", "Other.test:81", "/a/./b", "c"},
		{"http://other.test", "other.test", "/", ""},
	} {
		c.ask("GET "+tc.target).expect(200, "")
		if r := await(t, seen); r.Host != tc.host || r.Path != tc.path || r.Query != tc.query {
			t.Errorf("%s: got host %q, path %q, query %q", tc.target, r.Host, r.Path, r.Query)
		}
	}
}

func TestHeadersArriveAsSentAndMayBeKept(t *testing.T) {
	c, seen := record(t)
	c.ask("PUT /first", "X-Amz-Meta-A: 1", "x-amz-meta-a:  2   3 ", "Cookie: a=1;b=2", "Empty:",
		"Folded: a:", "\t b", "Wide: é\u00a0", "Content-Length: 002").send("hi").expect(200, "")
	c.ask("GET /other", "Overwrites: "+filler(300)).expect(200, "")

	r := await(t, seen)
	var got []string
	for _, f := range r.Header {
		got = append(got, f.Name+"="+f.Value)
	}
	want := []string{
		"host=example.test", "x-amz-meta-a=1", "x-amz-meta-a=2   3", "cookie=a=1;b=2", "empty=",
		"folded=a: b", "wide=é\u00a0", "content-length=002",
	}
	if !slices.Equal(got, want) || r.Method != "PUT" || r.Path != "/first" || r.Length != 2 {
		t.Errorf("got %s %s of %d bytes with %q", r.Method, r.Path, r.Length, got)
	}
}

func TestForwardedHeadersAreNotBelieved(t *testing.T) {
	c, seen := record(t)
	c.ask("GET /", "X-Forwarded-Host: other.test", "X-Forwarded-Proto: https", "X-Forwarded-For: 192.0.2.1").expect(200, "")
	if r := await(t, seen); r.URL() != "http://example.test/" || r.Client.String() != "127.0.0.1" {
		t.Errorf("got %s from %s", r.URL(), r.Client)
	}
}

func TestNoLengthIsInvented(t *testing.T) {
	c, seen := record(t)
	c.ask("PUT /").expect(200, "")
	if r := await(t, seen); r.Body != nil || r.Length != 0 || r.Header.Has("content-length") {
		t.Errorf("got %+v", r)
	}
}

func TestTrailersDoNotBecomeHeaders(t *testing.T) {
	c, seen := record(t)
	c.ask("PUT /", "Transfer-Encoding: chunked", "Trailer: X-Late").send("2\r\nhi\r\n0\r\nX-Late: 1\r\n\r\n").expect(200, "")
	if r := await(t, seen); r.Header.Has("x-late") || r.Length != web.UnknownLength {
		t.Errorf("got %+v", r)
	}
}

func TestBodiesAreNeitherDecodedNorParsed(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, filler(1<<20))
	w.Close()

	c := dial(t, start(t, echo))
	for field, body := range map[string]string{
		"Content-Encoding: gzip":                        zipped.String(),
		"Content-Encoding: br":                          "not brotli",
		"Content-Type: multipart/form-data; boundary=x": "--x\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n--x--\r\n",
		"Size: one byte":                                "1",
		"Size: above the library's default limit":       filler(5 << 20),
	} {
		c.ask("PUT /", field, length(len(body))).send(body).expect(200, "/"+body)
	}
}

func TestTruncatedBodyNeverEndsCleanly(t *testing.T) {
	const chunked = "Transfer-Encoding: chunked"
	failures := make(chan error, 1)
	s := start(t, func(_ context.Context, r *web.Request) *web.Response {
		_, _ = io.Copy(io.Discard, r.Body)
		_, err := r.Body.Read(make([]byte, 1)) // nor when asked again
		failures <- err
		return text("")
	})
	for name, tc := range map[string]struct{ framing, sent string }{
		"fixed":              {length(100_000), filler(20_000)},
		"fixed, by one byte": {length(10), filler(9)},
		"before any chunk":   {chunked, ""},
		"inside a chunk":     {chunked, "5\r\nhe"},
		"at a chunk's end":   {chunked, "5\r\nhello"},
		"between chunks":     {chunked, "5\r\nhello\r\n"},
		"in the last chunk":  {chunked, "5\r\nhello\r\n0\r\n"},
		"bad chunk size":     {chunked, "5\r\nhello\r\nzz\r\n\r\n"},
	} {
		dial(t, s).ask("PUT /", tc.framing).send(tc.sent).hangUp()
		if err := await(t, failures); !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	dial(t, s).ask("PUT /", length(10)).hangUp().expect(400, refusal("IncompleteBody"))
}

func TestBodyCannotBeReadAfterItsRequest(t *testing.T) {
	bodies, interrupted := make(chan io.Reader, 2), make(chan error, 1)
	s := start(t, func(_ context.Context, r *web.Request) *web.Response {
		if r.Path == "/stuck" {
			_, _ = r.Body.Read(make([]byte, 1))
			go func() {
				_, err := r.Body.Read(make([]byte, 1))
				interrupted <- err
			}()
		}
		bodies <- r.Body
		return text("")
	})
	dial(t, s).ask("PUT /", length(3)).send("abc").expect(200, "")
	if n, err := await(t, bodies).Read(make([]byte, 3)); n != 0 || !errors.Is(err, http.ErrBodyReadAfterClose) {
		t.Errorf("read %d bytes, error %v", n, err)
	}
	dial(t, s).ask("PUT /stuck", length(3)).send("a").expect(200, "")
	if err := await(t, interrupted); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("the waiting read gave %v", err)
	}
}

func TestUnreadBodyIsNotTheNextRequest(t *testing.T) {
	body := strings.Repeat("GET /inner HTTP/1.1\r\nHost: example.test\r\n\r\n", 1000)
	c := dial(t, start(t, echo))
	c.ask("PUT /denied", length(len(body))).send(body).expect(403, refusal("AccessDenied"))
	c.ask("GET /next").expect(200, "/next")
}

func TestWhatFollowsABadBodyIsNotTheNextRequest(t *testing.T) {
	s := start(t, func(context.Context, *web.Request) *web.Response {
		return web.NewResponse(400, "text/plain", []byte("bad"))
	})
	dial(t, s).ask("PUT /k", length(2)).send("barGET / HTTP/1.1\r\n\r\n").expect(400, "bad").expectEnd()
}

func TestRefusalReachesClientThatSendsEverythingFirst(t *testing.T) {
	body := filler(16 << 20)
	s := start(t, echo)
	dial(t, s).ask("PUT /denied", length(len(body))).send(body).expect(403, refusal("AccessDenied")).expectEnd()
	dial(t, s).ask("PUT /denied", length(len(body)), "Expect: 100-continue").send(body).
		expect(403, refusal("AccessDenied")).expectEnd()
}

func TestRefusalComesInsteadOfContinue(t *testing.T) {
	dial(t, start(t, echo)).ask("PUT /denied", length(5), "Expect: 100-continue").
		expect(403, refusal("AccessDenied")).expectEnd()
}

func TestLargeUploadIsRefusedBeforeItStarts(t *testing.T) {
	dial(t, start(t, echo)).ask("PUT /denied", length(1<<30)).expect(403, refusal("AccessDenied")).expectEnd()
}

func TestContinueIsSentOnlyWhenAskedFor(t *testing.T) {
	c, seen := record(t)
	body := filler(maxDrainBytes + 1)
	c.send("GET / HTTP/1.1\r\nHost: a\r\n\r\nPUT / HTTP/1.1\r\nHost: a\r\n" + length(len(body)) + "\r\n\r\n")
	c.expect(200, "").send(body).expect(200, "")
	if _, r := await(t, seen), await(t, seen); r.Header.Has("expect") {
		t.Errorf("got %v", r.Header)
	}
	c.ask("PUT /", length(len(body)), "Expect: 100-continue").expect(100, "").send(body).expect(200, "")
}

func TestContinueIsSentEvenForAnEmptyBody(t *testing.T) {
	c := dial(t, start(t, echo))
	c.ask("PUT /a", length(0), "Expect: 100-continue").expect(100, "").expect(200, "/a")
	c.ask("PUT /b", length(2), "Expect: 100-continue").expect(100, "").send("hi").expect(200, "/bhi")
	c.ask("PUT /c", "Transfer-Encoding: chunked", "Expect: 100-continue").expect(100, "").
		send("2\r\nhi\r\n0\r\n\r\n").expect(200, "/chi")
}

func TestHeadSize(t *testing.T) {
	c := dial(t, start(t, echo))
	c.ask("GET /", "Big: "+filler(maxHeadBytes-100)).expect(200, "/")
	c.ask("GET /", "Big: "+filler(maxHeadBytes)).expect(400, refusal("RequestHeaderSectionTooLarge")).expectEnd()
}

func TestMalformedRequestsGetTheHandlersWording(t *testing.T) {
	s := start(t, echo)
	for _, request := range []string{
		"<script>\r\n\r\n",
		"GET / HTTP/1.1\r\n\r\n",
		"GET / HTTP/1.1\r\nHost: a\r\nno colon\r\n\r\n",
		"PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: -1\r\n\r\n",
		"PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
		"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
	} {
		dial(t, s).send(request).expect(400, refusal("BadRequest")).expectEnd()
	}
	dial(t, s).ask("OPTIONS *").expect(400, refusal("InvalidURI"))
}

func TestMethods(t *testing.T) {
	c := dial(t, start(t, echo))
	c.ask("PROPFIND /a").expect(200, "/a")
	c.ask("BREW /a").expect(501, refusal("NotImplemented"))
	c.ask("GET /a", length(2)).send("hi").expect(200, "/ahi")
}
