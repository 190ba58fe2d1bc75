package assets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

// table reads rows of a request, then its answer from each site, between bars.
func (f *fixture) table(rows string, answer func(*Site, *web.Request) (*web.Response, error), upload string, rules ...Rules) {
	f.Helper()
	for column, r := range rules {
		_, site := f.seal(upload, r)
		for row := range strings.Lines(strings.TrimSpace(rows)) {
			cells := strings.Split(row, "|")
			target, want := strings.TrimSpace(cells[0]), strings.TrimSpace(cells[column+1])
			if got := f.show(answer(site, request(target))); got != want {
				f.Errorf("column %d, %s: got %q, want %q", column, target, got, want)
			}
		}
	}
}

func (f *fixture) serve(s *Site, r *web.Request) (*web.Response, error) {
	return s.Serve(f.Context(), r)
}

func TestPagesHaveOneAddress(t *testing.T) {
	f := newFixture(t)
	upload, _ := f.upload("/index.html", "/f.html", "/d/index.html", "/b.html", "/b/index.html", "/x", "/x.html", "/é [1].txt")
	f.table(`
		/                   | 200 /index.html   | 200 /index.html   | 200 /index.html   | 404
		/index              | 307 /             | 307 /             | 307 /             | 404
		/index.html?q=1     | 307 /?q=1         | 307 /?q=1         | 307 /?q=1         | 200 /index.html
		/f                  | 200 /f.html       | 307 /f/           | 200 /f.html       | 404
		/f.html             | 307 /f            | 307 /f/           | 307 /f            | 200 /f.html
		/f/                 | 307 /f            | 200 /f.html       | 307 /f            | 404
		/f/index            | 307 /f            | 307 /f/           | 307 /f            | 404
		/f/index.html       | 307 /f            | 307 /f/           | 307 /f            | 404
		/d                  | 307 /d/           | 307 /d/           | 200 /d/index.html | 404
		/d.html             | 307 /d/           | 307 /d/           | 307 /d            | 404
		/d/                 | 200 /d/index.html | 200 /d/index.html | 307 /d            | 404
		/d/index.html       | 307 /d/           | 307 /d/           | 307 /d            | 200 /d/index.html
		/b                  | 200 /b.html       | 307 /b/           | 200 /b.html       | 404
		/b.html             | 307 /b            | 200 /b.html       | 307 /b            | 200 /b.html
		/b/                 | 200 /b/index.html | 200 /b/index.html | 307 /b            | 404
		/b/index.html       | 307 /b/           | 307 /b/           | 200 /b/index.html | 200 /b/index.html
		/x                  | 200 /x            | 200 /x            | 200 /x            | 200 /x
		/x.html             | 200 /x.html       | 307 /x/           | 200 /x.html       | 200 /x.html
		//x                 | 307 /x            | 307 /x            | 307 /x            | 307 /x
		/d/../x             | 404               | 404               | 404               | 404
		/%zz                | 404               | 404               | 404               | 404`,
		f.serve, upload, Rules{}, Rules{HTMLHandling: forceSlash}, Rules{HTMLHandling: dropSlash}, Rules{HTMLHandling: none})
	f.table(`
		/%C3%A9%20%5B1%5D.txt | 200 /é [1].txt
		/%c3%a9%20[1].txt     | 307 /%C3%A9%20%5B1%5D.txt`, f.serve, upload, Rules{})
}

func TestWhoAnswers(t *testing.T) {
	f := newFixture(t)
	upload, _ := f.upload("/index.html", "/404.html", "/api/404.html", "/api/key", "/api/docs/a")
	spa := Rules{NotFoundHandling: singlePage}
	f.table(`
		/none     | 404 | 200 /index.html | 404 /404.html
		/api/a/b/ | 404 | 200 /index.html | 404 /api/404.html`, f.serve, upload, Rules{}, spa, Rules{NotFoundHandling: errorPage})
	f.table(`
		/              | 200 /index.html | script | 200 /index.html
		/none          | script          | script | 200 /index.html
		/none?navigate | 200 /index.html | script | 200 /index.html
		/api/key       | 200 /api/key    | script | script
		/%61pi/key     | 307 /api/key    | script | script
		/api/docs/a    | 200 /api/docs/a | script | 200 /api/docs/a`,
		func(s *Site, r *web.Request) (*web.Response, error) {
			r.Header.Add("sec-fetch-mode", r.Query)
			return s.Intercept(t.Context(), r, true)
		}, upload, spa, Rules{WorkerFirst: WorkerFirst{"/*"}}, Rules{NotFoundHandling: singlePage, WorkerFirst: WorkerFirst{"/api/*", "!/*/docs/*"}})
}

func TestRedirectsFile(t *testing.T) {
	f := newFixture(t)
	upload, _ := f.upload("/app.html")
	rules := Rules{Redirects: "\ufeff# moved\r\n/old /new 301 # why\r\n/old /again\r\n/é https://other.test/#top\r\n/bad /x 404\r\n/* /index.html 200\r\n" +
		"/blog/* /:splat\r\n/blog/late /never\r\n/u/:id/:idea /v?a=:idea&b=:id 308\r\n/app/* /app 200\r\n/gone/* /nothing 200"}
	f.table(`
		/old?q=1         | 301 /new?q=1
		/%C3%A9?q        | 302 https://other.test/?q#top
		/bad             | 404
		/blog/late       | 302 /late
		/blog//evil.test | 302 /evil.test
		/blog/\evil.test | 302 /evil.test
		/u/:idea/2?q     | 308 /v?a=2&b=:idea
		/u/1/2/3         | 404
		/app/a/b         | 200 /app.html
		/gone/a          | 404`, f.serve, upload, rules)
	warnings, err := rules.Check()
	if got := fmt.Sprint(warnings, err); len(warnings) != 3 || !strings.Contains(got, "line 5 is ignored: the status") || !strings.Contains(got, "line 6 is ignored: it would loop") {
		t.Errorf("got %s", got)
	}
}

func TestHeaders(t *testing.T) {
	f := newFixture(t)
	upload, _ := f.upload("/a/b", "/c")
	rules := Rules{Headers: "Stray: 1\n/*\n  X-All: 1\n  Link: <https://a.test>\n  Content-Length: 1\n/a/:name\n  x-all: :name\n  ! Link\n  Cache-Control: no-store\n" +
		"https://:sub.example.test/c\n  X-Sub: :sub\n/*/*\n  X-Never: 1"}
	_, site := f.seal(upload, rules)
	etag := func(path string) string { return `"` + file(path).Hash + `"` }
	head, post := request("/c", web.Field{Name: "authorization", Value: "x"}), request("/c")
	head.Method, post.Method = "HEAD", "POST"
	for r, want := range map[*web.Request]string{
		request("/a/b", web.Field{Name: "if-none-match", Value: "W/" + etag("/a/b")}): "304 0 [{content-type text/plain} {etag W/" + etag("/a/b") + "} {x-all 1, b} {cache-control no-store}]",

		head: "200 2 [{etag " + etag("/c") + "} {content-type text/plain} {accept-ranges bytes} {x-all 1} {link <https://a.test>} {x-sub www}]",
		post: "405 0 [{allow GET, HEAD} {x-all 1} {link <https://a.test>} {x-sub www}]",
	} {
		response, err := site.Serve(t.Context(), r)
		f.check(err)
		if got := fmt.Sprint(response.Status, response.Length, response.Header); got != want || response.Body != nil {
			t.Errorf("%s %s:\n got %s\nwant %s", r.Method, r.Path, got, want)
		}
	}
	if warnings, _ := rules.Check(); len(warnings) != 4 {
		t.Errorf("got %q", warnings)
	}
}
