package functions_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// newFetchFixture deploys testdata/fetch.js as "test" and as "peer", which is env.PEER of both.
func newFetchFixture(t *testing.T) (*fixture, *internet) {
	f := newFixture(t)
	n := f.connect()
	code, err := functions.Build("testdata/fetch.js")
	f.check(err)
	for _, name := range []string{"peer", "test"} {
		_, err = f.Deploy(f.Context(), name, code, functions.DeployOptions{CPUMillis: 60_000, Bindings: []functions.Binding{
			{Name: "PEER", Kind: settings.Service, Service: "peer"}, {Name: "GONE", Kind: settings.Service, Service: "gone"},
		}})
		f.check(err)
	}
	return f, n
}

func (f *fixture) open200(call invoke.Call) *web.Response {
	f.Helper()
	result, err := f.Run(f.Context(), call)
	f.check(err)
	f.equal(result.Response.Status, 200)
	f.Cleanup(func() { f.check(result.Response.Close()) })
	return result.Response
}

func (f *fixture) readAll(r io.Reader) []byte {
	f.Helper()
	content, err := io.ReadAll(r)
	f.check(err)
	return content
}

func TestFetchServicesAndCaches(t *testing.T) {
	f, n := newFetchFixture(t)
	if report, err := f.run(get("test", "/checks")); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}

	for _, path := range []string{"/spend", "/spend/peer"} {
		f.answers(get("test", path), "1000 too many subrequests: the limit is 1000")
	}
	text, err := f.run(get("test", "/again"))
	if err != nil || strings.Count(text, ">") != 16 || !strings.Contains(text, "depth limit") {
		t.Errorf("a script that fetches itself: got %q, %v", text, err)
	}

	f.answers(get("test", "/abandon"), "left")
	for _, path := range []string{"/relay/trickle", "/relay/piped/trickle", "/relay/peer/piped/trickle"} {
		answer := f.open200(get("test", path))
		f.equal(string(f.readAll(io.LimitReader(answer.Body, 4))), "drip")
		f.check(answer.Close())
	}
	f.eventually("hanging up on the origin", func() bool { return n.hanging.Load() == 0 })
}

func TestFetchStreamsBothWaysAtOnce(t *testing.T) {
	f, _ := newFetchFixture(t)
	behindRoute := func(ctx context.Context, r *web.Request) (*web.Response, error) {
		r.Path = "/relay/echo"
		result, err := f.Run(ctx, invoke.Call{Script: "peer", Request: r})
		return result.Response, err
	}
	for _, path := range []string{"/relay/duplex", "/relay/piped/duplex", "/relay/peer/duplex", "/relay/peer/piped/duplex", "/relay/peer/echo", "/own"} {
		reader, writer := io.Pipe()
		upload := &body{reader: io.MultiReader(strings.NewReader("ping"), reader), length: web.UnknownLength}
		call := put(upload)
		call.Request.Path, call.Origin = path, behindRoute
		answer := f.open200(call)
		f.equal(string(f.readAll(io.LimitReader(answer.Body, 4))), "ping") // before the rest has been written

		rest := bytes.Repeat([]byte("0123456789"), 500_000)
		go func() {
			_, err := writer.Write(rest)
			writer.CloseWithError(err)
		}()
		if got := f.readAll(answer.Body); !bytes.Equal(got, rest) {
			t.Errorf("%s: %d bytes came back of %d", path, len(got), len(rest))
		}
		f.check(answer.Close())
		f.equal(upload.closes.Load(), int32(0))
	}
}

func TestAnAnswerHasTheEncodingThatItsHeaderNames(t *testing.T) {
	f, _ := newFetchFixture(t)
	packed := gzipped("plain text")
	for _, path := range []string{"/relay/gzip", "/relay/peer/gzip", "/cached"} {
		answer := f.open200(get("test", path))
		f.equal(answer.Length, int64(len(packed)))
		f.equal(string(f.readAll(answer.Body)), string(packed))
	}
	plain, err := gzip.NewReader(f.open200(get("test", "/relay/piped/gzip")).Body)
	f.check(err)
	f.equal(string(f.readAll(plain)), "plain text")

	stored := newBody(string(packed))
	answer := f.open200(attached(get("test", "/own"), func(*web.Request) *web.Response {
		return &web.Response{Status: 200, Header: web.Header{{Name: "content-encoding", Value: "gzip"}}, Body: stored, Length: stored.length}
	}))
	f.equal(answer.Body, io.ReadCloser(stored))
	f.equal(stored.reads.Load(), int32(0))
}
