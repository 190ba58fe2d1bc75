package e2e

import (
	"bytes"
	"mime"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const siteHost = "site.web.localhost"

func TestPublishASiteAndPutAScriptOnIt(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		files, site := readTree(t, exampleSite), s.NewBucket("site")
		for key, content := range files {
			_, err := s.S3.PutObject(t.Context(), &s3.PutObjectInput{
				Bucket: site.Name, Key: &key, Body: bytes.NewReader(content), ContentType: aws.String(mime.TypeByExtension(path.Ext(key))),
			})
			must(t, err)
		}
		expectPrivate(s)

		s.Run("bucket", "public", "site")
		_, err := s.S3.PutBucketWebsite(t.Context(), &s3.PutBucketWebsiteInput{Bucket: site.Name, WebsiteConfiguration: &types.WebsiteConfiguration{
			IndexDocument: &types.IndexDocument{Suffix: aws.String("index.html")},
			ErrorDocument: &types.ErrorDocument{Key: aws.String("404.html")},
		}})
		must(t, err)
		expectExampleSite(t, s, false)

		s.Run("deploy", exampleScript, "--bucket", "site")
		expectExampleSite(t, s, true)
		site.ExpectExactly(files)
		if got := s.Usage("site"); got.StoredBytes != totalBytes(files) || got.ClassA < len(files) || got.ClassB == 0 {
			t.Errorf("usage is %+v after storing %d bytes in %d files", got, totalBytes(files), len(files))
		}

		s.Stop()
		s.Start()
		expectExampleSite(t, s, true)

		s.Run("bucket", "private", "site")
		expectPrivate(s)
	})
}

func expectPrivate(s *ledgetest.Server) {
	s.Expect(s.At(siteHost, "/index.html"), http.StatusForbidden, "")
	s.Expect(s.At("localhost", "/site/index.html"), http.StatusForbidden, "AccessDenied")
}

// expectExampleSite visits the published example as a stranger's browser would.
func expectExampleSite(t *testing.T, s *ledgetest.Server, scripted bool) {
	t.Helper()
	files := readTree(t, exampleSite)
	for _, page := range []struct {
		path, file, contentType string
		status                  int
	}{
		{"/", "index.html", "text/html", http.StatusOK},
		{"/docs/", "docs/index.html", "text/html", http.StatusOK},
		{"/style.css?v=2", "style.css", "text/css", http.StatusOK},
		{"/nope", "404.html", "text/html", http.StatusNotFound},
	} {
		header := s.Expect(s.At(siteHost, page.path), page.status, string(files[page.file])).Header
		if !strings.HasPrefix(header.Get("Content-Type"), page.contentType) || (header.Get("Content-Security-Policy") != "") != scripted {
			t.Errorf("%s: want %s, with a content security policy: %t; got %v", page.path, page.contentType, scripted, header)
		}
	}
	if to := s.Expect(s.At(siteHost, "/docs"), http.StatusFound, "").Header.Get("Location"); to != "/docs/" {
		t.Errorf("/docs leads to %q", to)
	}

	style, want := s.At(siteHost, "/style.css"), string(files["style.css"][10:20])
	part := s.Expect(style, http.StatusPartialContent, want, "Range", "bytes=10-19")
	if part.Body != want {
		t.Errorf("the range is %q, want %q", part.Body, want)
	}
	s.Expect(style, http.StatusNotModified, "", "If-None-Match", part.Header.Get("ETag"))

	// Public means that objects can be read, and no more.
	s.Expect(s.At("localhost", "/site/index.html"), http.StatusOK, string(files["index.html"]))
	s.Expect(s.At("localhost", "/site?list-type=2"), http.StatusForbidden, "AccessDenied")
	for _, url := range []string{s.At("localhost", "/site/index.html"), s.At(siteHost, "/index.html")} {
		for _, method := range []string{http.MethodPut, http.MethodDelete} {
			if got := s.Fetch(method, url, "").Status; got != http.StatusForbidden && got != http.StatusMethodNotAllowed {
				t.Errorf("anonymous %s %s: status %d", method, url, got)
			}
		}
	}
}
