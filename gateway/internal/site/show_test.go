package site

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	brrr "github.com/molecule-man/go-brrr"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// decoded fetches a page in a coding, and checks that it decodes to want.
func (f fixture) decoded(target, coding string, status int, want string) *web.Response {
	f.Helper()
	response, body := f.expect("GET "+target, status, "", fields("accept-encoding", coding)...)
	f.has(response, "content-encoding", coding, "vary", "Accept-Encoding", "accept-ranges", "")
	var reader io.Reader = strings.NewReader(body)
	switch coding {
	case "gzip":
		reader = must(gzip.NewReader(reader))
	case "br":
		reader = brrr.NewReader(reader)
	case "zstd":
		reader = must(zstd.NewReader(reader, zstd.WithDecoderConcurrency(1)))
	}
	if got := string(must(io.ReadAll(reader))); got != want || response.Length != int64(len(body)) {
		f.Errorf("%s as %s: %d of %d bytes decode to %.40q", target, coding, len(body), response.Length, got)
	}
	return response
}

func TestTextIsCompressedAndMeteredAsSent(t *testing.T) {
	f := newFixture(t, siteConfig())
	var sent int64
	for _, word := range []string{"first ", "later "} {
		text := strings.Repeat(word, 1000)
		f.put("app.js", text)
		for _, coding := range []string{"gzip", "br", "zstd", "br"} {
			length := f.decoded("/app.js", coding, 200, text).Length
			if head, _ := f.expect("HEAD /app.js", 200, "", fields("accept-encoding", coding)...); head.Length != length || head.Body != nil {
				t.Errorf("HEAD as %s: %+v, want the length %d", coding, head, length)
			}
			sent += length
		}
	}
	if got := must(f.meter.Report(t.Context(), usage.Query{})).EgressBytes; got != sent {
		t.Errorf("%d bytes were sent, and %d metered", sent, got)
	}
}

func TestACompressedPageRevalidatesButIsNeverResumed(t *testing.T) {
	f := newFixture(t, siteConfig())
	text := strings.Repeat("0123456789", 100)
	f.put("a.txt", text)
	plain, _ := f.expect("GET /a.txt", 200, text)
	strong := plain.Header.Get("etag")
	f.has(plain, "vary", "Accept-Encoding", "content-encoding", "")
	f.has(f.decoded("/a.txt", "gzip", 200, text), "etag", "W/"+strong)
	for _, etag := range []string{strong, "W/" + strong} {
		same, _ := f.expect("GET /a.txt", 304, "", fields("accept-encoding", "gzip", "if-none-match", etag)...)
		f.has(same, "etag", etag, "vary", "Accept-Encoding")
	}
	part, _ := f.expect("GET /a.txt", 206, text[3:], fields("accept-encoding", "gzip", "range", "bytes=3-")...)
	f.has(part, "etag", strong, "content-encoding", "")
	f.expect("GET /a.txt", 200, "", fields("accept-encoding", "gzip", "range", "bytes=3-", "if-range", "W/"+strong)...)
}

func TestWhatIsLeftUncompressed(t *testing.T) {
	f := newFixture(t, siteConfig())
	text := strings.Repeat("x", 1000)
	f.put("a.png", text)
	f.put("kept.txt", text, "cache-control", "public, no-transform")
	f.put("coded.txt", text, "content-encoding", "deflate")
	f.put("huge.txt", strings.Repeat("x", maxCompressBytes+1))
	for _, key := range []string{"a.png", "kept.txt", "coded.txt", "huge.txt"} {
		f.expect("GET /"+key, 200, text, fields("accept-encoding", "gzip")...)
	}
	small, _ := f.expect("GET /", 200, "home", fields("accept-encoding", "gzip")...)
	f.has(small, "content-encoding", "")
}

func TestErrorPagesAndScriptOutputAreCompressed(t *testing.T) {
	config := siteConfig()
	config.Script = &blobstore.Attachment{Name: "shouter"}
	f := newFixture(t, config)
	for _, word := range []string{"lost ", "gone "} {
		text := strings.Repeat(word, 100)
		f.put("404.html", text)
		f.decoded("/nope", "gzip", 404, strings.ToUpper(text))
	}
}

func TestATypeIsGuessedOnlyWhereNoneWasStored(t *testing.T) {
	f := newFixture(t, siteConfig())
	f.put("a.CSS", "")
	f.put("a.wasm", "")
	f.put("a.unknown", "")
	f.put("upload.html", "", "content-type", "application/octet-stream")
	for path, want := range map[string]string{
		"/": htmlType, "/a.CSS": "text/css; charset=utf-8", "/a.wasm": "application/wasm",
		"/a.unknown": noType, "/upload.html": "application/octet-stream",
	} {
		response, _ := f.expect("GET "+path, 200, "")
		f.has(response, "content-type", want)
	}
}
