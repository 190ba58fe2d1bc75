package edge

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ledgestore/ledge/internal/web"
)

// fields returns the sorted lines of a head, without the status, the date and the request id.
func fields(head string) []string {
	lines := strings.Split(strings.TrimSpace(head), "\r\n")[1:]
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "Date: ") || strings.HasPrefix(line, "x-request-id: ")
	})
	slices.Sort(lines)
	return lines
}

func TestResponseHeadHasOnlyWhatIsSafeAndAsked(t *testing.T) {
	response := &web.Response{Status: 200}
	for _, f := range [][2]string{
		{"x-amz-meta-foo", "1"}, {"x-amz-meta-foo", "2"}, {"etag", `"e"`},
		{"set-cookie", "a=1"}, {"set-cookie", "a=2"},
		{"x-split", "a\r\nx-evil: 1\x00\xff"}, {"x-name\r\nx-evil", "1"}, {"a: b", "1"}, {"", "1"},
		{"content-length", "9"}, {"Transfer-Encoding", "chunked"}, {"trailer", "x"}, {"connection", "upgrade"},
	} {
		response.Header.Add(f[0], f[1])
	}
	got := fields(dial(t, start(t, always(response))).ask("GET /").head())
	want := []string{
		"Content-Length: 0", `ETag: "e"`, "Set-Cookie: a=1", "Set-Cookie: a=2",
		"x-amz-meta-foo: 1", "x-amz-meta-foo: 2", "x-split: a  x-evil: 1 \xff",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestResponsesWithoutABody(t *testing.T) {
	for _, tc := range []struct {
		method string
		status int
		length int64
		want   []string
	}{
		{"HEAD", 200, 5 << 30, []string{"Content-Length: 5368709120"}},
		{"HEAD", 200, 0, []string{"Content-Length: 0"}},
		{"HEAD", 200, web.UnknownLength, nil},
		{"GET", 304, 5, nil},
		{"DELETE", 204, 0, nil},
	} {
		body := newSource(strings.NewReader("hello"))
		c := dial(t, start(t, always(&web.Response{Status: tc.status, Body: body, Length: tc.length})))
		if got := fields(c.ask(tc.method + " /").head()); !slices.Equal(got, tc.want) {
			t.Errorf("%+v: got %q", tc, got)
		}
		await(t, body.closed)
		c.ask("GET /denied").expect(403, refusal("AccessDenied"))
	}
}

func TestBodiesOfEverySizeSurvivePipelining(t *testing.T) {
	c := dial(t, start(t, func(_ context.Context, r *web.Request) *web.Response {
		size, _ := strconv.Atoi(r.Query)
		body := newSource(strings.NewReader(filler(size)))
		if r.Path == "/chunked" {
			return body.response(web.UnknownLength)
		}
		return body.response(int64(size))
	}))
	sizes := []int{0, 1, writeBufferBytes, writeBufferBytes + 1, writeBufferBytes + 1, 7, smallBodyBytes, smallBodyBytes + 1, 1 << 20, 2}
	for _, path := range []string{"/fixed", "/chunked"} {
		var requests strings.Builder
		for _, size := range sizes {
			target := "GET " + path + "?" + strconv.Itoa(size)
			c.ask(target).expect(200, filler(size))
			requests.WriteString(target + " HTTP/1.1\r\nHost: a\r\n\r\n")
		}
		c.send(requests.String())
		for _, size := range sizes {
			c.expect(200, filler(size))
		}
	}
}

// faultyBodies returns bodies that do not give size bytes and then end.
func faultyBodies(size int) map[string]*source {
	data := func(n int) io.Reader { return strings.NewReader(filler(n)) }
	failure := iotest.ErrReader(errors.New("corrupt"))
	return map[string]*source{
		"fails at once":    newSource(failure),
		"fails half way":   newSource(data(size/2), failure),
		"fails at its end": newSource(data(size), failure),
		"is cut short":     newSource(data(size), iotest.ErrReader(io.ErrUnexpectedEOF)),
		"panics":           newSource(data(size/2), readerFunc(func([]byte) (int, error) { panic("in Read") })),
		"is too short":     newSource(data(size - 1)),
		"is too long":      newSource(data(size), data(1)),
	}
}

func TestFaultySmallBodyIsAnInternalError(t *testing.T) {
	for name, body := range faultyBodies(100) {
		t.Run(name, func(t *testing.T) {
			dial(t, start(t, always(body.response(100)))).ask("GET /").expect(500, refusal("InternalError"))
			await(t, body.closed)
		})
	}
}

func TestFaultyStreamNeverLooksComplete(t *testing.T) {
	const size = 4 * smallBodyBytes
	for _, declared := range []int64{size, web.UnknownLength} {
		for name, body := range faultyBodies(size) {
			if declared == web.UnknownLength && strings.HasPrefix(name, "is too") {
				continue
			}
			status, _, err := dial(t, start(t, always(body.response(declared)))).ask("GET /").receive()
			if status != 200 || !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("length %d, %s: got status %d and error %v", declared, name, status, err)
			}
			await(t, body.closed)
		}
	}
}

// blocks can be sent only through WriteTo.
type blocks struct{ *source }

func (blocks) Read([]byte) (int, error)             { return 0, errors.ErrUnsupported }
func (b blocks) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, b.Reader) }

func TestLargeBodyUsesWriteToAndIsClosedBeforeItsLastByte(t *testing.T) {
	data := filler(3 << 20)
	for _, declared := range []int64{int64(len(data)), web.UnknownLength} {
		body := blocks{newSource(strings.NewReader(data))}
		dial(t, start(t, always(&web.Response{Status: 200, Body: body, Length: declared}))).ask("GET /").expect(200, data)
		select {
		case <-body.closed:
		default:
			t.Errorf("length %d: the client has the body, which is still open", declared)
		}
	}
}

func TestEventsAreSentAsTheyHappen(t *testing.T) {
	events, feed := io.Pipe()
	defer feed.Close()
	c := dial(t, start(t, always(&web.Response{Status: 200, Body: events, Length: web.UnknownLength})))
	response, err := http.ReadResponse(c.ask("GET /").in, nil) // before any event
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	_, _ = io.WriteString(feed, "one")
	got := make([]byte, 3)
	if _, err := io.ReadFull(response.Body, got); err != nil || string(got) != "one" {
		t.Errorf("got %q, error %v", got, err)
	}
	feed.Close()
}

func TestResponseMayStreamTheRequest(t *testing.T) {
	c := dial(t, start(t, func(_ context.Context, r *web.Request) *web.Response {
		return &web.Response{Status: 200, Body: r.Body, Length: r.Length}
	}))
	for _, body := range []string{"hi", filler(smallBodyBytes + 1)} {
		c.ask("POST /", length(len(body))).send(body).expect(200, body)
	}
}

func TestOldClientGetsNoChunks(t *testing.T) {
	const request = "GET / HTTP/1.0\r\n\r\n"
	c := dial(t, start(t, always(newSource(strings.NewReader("hello")).response(web.UnknownLength)))).send(request)
	if got := fields(c.head()); !slices.Equal(got, []string{"Connection: close"}) {
		t.Errorf("got %q", got)
	}
	if body, err := io.ReadAll(c.in); err != nil || string(body) != "hello" {
		t.Errorf("got %q, error %v", body, err)
	}

	faulty := faultyBodies(10)["fails half way"].response(web.UnknownLength)
	if _, body, err := dial(t, start(t, always(faulty))).send(request).receive(); err == nil {
		t.Errorf("a failed body ended cleanly after %q", body)
	}
}

func TestFaultyHandlerIsAnInternalError(t *testing.T) {
	c := dial(t, start(t, func(_ context.Context, r *web.Request) *web.Response {
		switch r.Path {
		case "/nil":
			return nil
		case "/status":
			return &web.Response{Status: http.StatusContinue}
		}
		panic("in Serve")
	}))
	for _, path := range []string{"/panic", "/serve", "/nil", "/status"} {
		c.ask("GET "+path).expect(500, refusal("InternalError"))
	}
	c.ask("PUT /panic", length(1), "Expect: 100-continue").expect(500, refusal("InternalError"))
}
