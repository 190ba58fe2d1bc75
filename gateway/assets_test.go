package gateway

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestAssetsComeInRangesAndCompressed(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	text, hash := strings.Repeat("0123456789", 300_000), strings.Repeat("a", 32)
	etag := `"` + hash + `"`
	upload := must(r.admin.BeginAssets(ctx, "app", functions.AssetManifest{"/a.txt": {Hash: hash, Size: int64(len(text))}}))
	if err := r.admin.PutAssets(ctx, "app", upload.ID, []adminapi.AssetFile{{Hash: hash, Type: "text/plain", Content: []byte(text)}}); err != nil {
		t.Fatal(err)
	}
	d := module(t, `const file = await env.ASSETS.fetch(new Request("http://a.test/a.txt", request));
		return request.url.endsWith("/read") ? new Response((await file.text()).slice(0, 3)) : file`)
	d.Assets, d.Bindings = &functions.DraftAssets{Upload: upload.ID}, []functions.Binding{{Name: "ASSETS", Kind: functions.AssetsBinding}}
	must(r.admin.Deploy(ctx, "app", d))

	get := func(path string, header ...string) (head, body string) {
		request := r.request(http.MethodGet, "app.fn.example.test", path, "")
		request.Close = true
		request.Header.Set("Accept-Encoding", "gzip")
		for i := 0; i < len(header); i += 2 {
			request.Header.Set(header[i], header[i+1])
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		h, content := response.Header, io.Reader(response.Body)
		if h.Get("Content-Encoding") == "gzip" {
			content = must(gzip.NewReader(content))
		}
		return fmt.Sprint(response.StatusCode, h["Content-Range"], h["Content-Encoding"], h["Etag"]), string(must(io.ReadAll(content)))
	}
	for _, path := range []string{"/a.txt", "/through-the-script"} {
		for _, c := range []struct {
			header     []string
			head, body string
		}{
			{nil, "200 [] [gzip] [W/" + etag + "]", text},
			{[]string{"Accept-Encoding", "identity"}, "200 [] [] [" + etag + "]", text},
			{[]string{"If-None-Match", "W/" + etag}, "304 [] [] [W/" + etag + "]", ""},
			{[]string{"Range", "bytes=1-3", "If-Range", etag}, "206 [bytes 1-3/3000000] [] [" + etag + "]", "123"},
			{[]string{"Range", "bytes=-1500001"}, "206 [bytes 1499999-2999999/3000000] [] [" + etag + "]", text[1499999:]},
			{[]string{"Range", "bytes=1-3", "If-Range", "W/" + etag}, "200 [] [gzip] [W/" + etag + "]", text},
			{[]string{"Range", "bytes=3000000-"}, "416 [bytes */3000000] [] []", ""},
		} {
			if path != "/a.txt" { // a script's answer is compressed only if it asks
				c.head = strings.Replace(c.head, "[gzip] [W/", "[] [", 1)
			}
			if head, body := get(path, c.header...); head != c.head || body != c.body {
				t.Errorf("%s %q: got %s %.20q, want %s %.20q", path, c.header, head, body, c.head, c.body)
			}
		}
	}
	if _, body := get("/read"); body != "012" {
		t.Errorf("the script read %q", body)
	}
}

func TestAPrivateScriptStaysSoWhileItIsDeleted(t *testing.T) {
	r, d := start(t, testConfig(t)), module(t, `return new Response("private")`)
	d.Routing.OwnHost = new(false)
	for range 5 {
		must(r.admin.Deploy(t.Context(), "app", d))
		deleted := make(chan struct{})
		var visitor sync.WaitGroup
		visitor.Go(func() {
			for range 200 {
				select {
				case <-deleted:
					return
				default:
					r.expect(r.request(http.MethodGet, "app.fn.example.test", "/", ""), http.StatusNotFound, "No script")
				}
			}
		})
		_, err := r.admin.DeleteScript(t.Context(), "app")
		close(deleted)
		if visitor.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}
