package functions_test

import (
	"io"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

func TestHTMLRewriter(t *testing.T) { passesCases(t, "testdata/rewriter.js") }
func TestURLPattern(t *testing.T)   { passesCases(t, "testdata/urlpattern.js") }
func TestIntl(t *testing.T)         { passesCases(t, "testdata/intl.js") }

func TestHTMLRewriterStreamsBetweenServerAndClient(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", handler(`
		const rewriter = new HTMLRewriter().on("a", {element(a) { a.setAttribute("rel", "x") }}).on("hr", {element() { throw new Error("no rules") }});
		return rewriter.transform(await fetch(request))`), 60_000))

	// The page's end is sent only once its start has come out.
	page, origin := io.Pipe()
	go func() { _, _ = io.WriteString(origin, "<a>") }() // a failure shows in what is read
	result, err := f.Run(f.Context(), attached(get("test", "/"), func(*web.Request) *web.Response {
		return &web.Response{Status: 200, Body: page, Length: web.UnknownLength}
	}))
	f.check(err)
	defer result.Response.Close()
	start := make([]byte, len(`<a rel="x">`))
	_, err = io.ReadFull(result.Response.Body, start)
	f.check(err)
	f.equal(string(start), `<a rel="x">`)

	// One run of text, longer than any token may be, passes through.
	const textBytes = 20 << 20
	go func() {
		_, err := io.WriteString(origin, strings.Repeat("x", textBytes))
		origin.CloseWithError(err)
	}()
	n, err := io.Copy(io.Discard, result.Response.Body)
	f.check(err)
	f.equal(n, int64(textBytes))

	f.answers(attached(get("test", "/"), newBody("<a>").origin), `<a rel="x">`)
	if text, err := f.run(attached(get("test", "/"), newBody("<p><hr>").origin)); err == nil {
		t.Errorf("a handler threw, yet the body ended well: %q", text)
	}
}
