package gateway

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const filesObject = "/buckets/files/object"

func TestAdminObjectsAndLinks(t *testing.T) {
	c := startCaller(t)
	c.do("POST /buckets", `{"name":"files"}`, 200, `"owner":"root"`)
	c.do("POST /buckets", `{"name":"files"}`, 409, "exists")
	c.do("POST /buckets", `{"name":"Bad Name"}`, 400, "name")
	keys := []string{"a b+c?#%é;=.txt", "dir/../up", "dir//x", "page.html"}
	for _, key := range keys {
		c.do("PUT "+filesObject+"?key="+url.QueryEscape(key), "<script>"+key, 200, `"etag"`, "If-None-Match", "*", "X-Amz-Meta-By", "ann")
	}
	c.do("PUT "+filesObject+"?key=page.html", "other", 412, "precondition", "If-None-Match", "*")
	for _, ignored := range []string{"content-md5", "content-range", "x-amz-checksum-crc32", "x-amz-copy-source", "x-amz-write-offset-bytes"} {
		c.do("PUT "+filesObject+"?key=page.html", "other", 400, ignored, ignored, "0")
	}
	c.do("GET "+filesObject+"/info?key=page.html", "", 200, `"content_type":"text/html`)
	c.do("GET "+filesObject+"/info?key=page.html", "", 200, `"metadata":{"by":"ann"}`)
	c.do("GET "+filesObject+"?key=page.html", "", 206, "<sc", "Range", "bytes=0-2")
	_, h := c.do("GET "+filesObject+"?key=page.html", "", 200, "<script>page.html")
	if h.Get("Content-Type") != "application/octet-stream" || h.Get("Content-Disposition") != "attachment" ||
		!strings.HasPrefix(h.Get("Content-Security-Policy"), "sandbox;") || h.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("a stored page could run: %v", h)
	}

	var listed []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := asked[adminapi.Listing](c, "GET /buckets/files/objects?limit=1&cursor="+cursor, "")
		listed, cursor = append(listed, page.Objects[0].Key), page.Cursor
	}
	if !slices.Equal(listed, keys) {
		t.Errorf("listed %q", listed)
	}
	c.do("GET /buckets/files/objects?delimiter=/&prefix=d", "", 200, `{"objects":[],"prefixes":["dir/"]}`)
	c.do("GET /buckets/files/objects?limit=1001", "", 400, "1000")
	c.do("GET /buckets/files/objects?cursor=abc", "", 400, "cursor")
	c.do("GET "+filesObject, "", 400, "key")
	c.do("GET "+filesObject+"?key=absent", "", 404, "no such object")
	c.do("DELETE /buckets/files", "", 409, "not empty")

	reader := c.with(`{"user":"ann","buckets":["files"],"read_only":true}`)
	var link adminapi.Link
	for _, key := range []string{keys[0], keys[2]} {
		link = asked[adminapi.Link](reader, "POST "+filesObject+"/share?key="+url.QueryEscape(key), `{"expires_in":600,"download":true}`)
		c.expect(must(http.NewRequest("GET", link.URL, nil)), 200, key)
	}
	reader.do("POST "+filesObject+"/share?key=dir/../up", `{"expires_in":60}`, 400, "segment")
	reader.do("POST "+filesObject+"/share?key=page.html", `{"expires_in":604801}`, 400, "7 days")
	reader.do("POST "+filesObject+"/share?key=absent", `{"expires_in":60}`, 404, "")
	c.do("DELETE /keys/"+asked[adminapi.Identity](reader, "GET /whoami", "").AccessKey, "", 200, "")
	c.expect(must(http.NewRequest("GET", link.URL, nil)), 403, "")

	if u := asked[adminapi.Usage](c, "GET /usage?bucket=files", ""); u.ClassA < 4 || u.EgressBytes == 0 {
		t.Errorf("nothing was metered: %+v", u.Totals)
	}
}

func TestAdminVersionsAndSite(t *testing.T) {
	c := startCaller(t)
	c.do("POST /buckets", `{"name":"files"}`, 200, "")
	c.do("PUT /buckets/files/versioning", `{"enabled":true}`, 200, `"versioning":"enabled"`)
	first, _ := c.do("PUT "+filesObject+"?key=k", "first", 200, "", "X-Amz-Server-Side-Encryption", "AES256")
	c.do("PUT "+filesObject+"?key=k2", "neighbour", 200, "")
	c.do("DELETE "+filesObject+"?key=k", "", 200, "")
	newest := asked[adminapi.Listing](c, "GET /buckets/files/versions?key=k&limit=1", "")
	rest := asked[adminapi.Listing](c, "GET /buckets/files/versions?key=k&limit=2&cursor="+newest.Cursor, "")
	if !newest.Objects[0].DeleteMarker || len(rest.Objects) != 1 || rest.Cursor != "" || !strings.Contains(first, rest.Objects[0].Version) {
		t.Fatalf("listed %+v, then %+v", newest, rest)
	}
	old := "?key=k&version=" + rest.Objects[0].Version
	link := asked[adminapi.Link](c, "POST "+filesObject+"/share"+old, `{"expires_in":600}`)
	c.expect(must(http.NewRequest("GET", link.URL, nil)), 200, "first")
	c.do("POST "+filesObject+"/restore"+old, "", 200, `"version"`)
	c.do("DELETE "+filesObject+old, "", 200, "")
	c.do("GET "+filesObject+old, "", 404, "version")
	c.do("GET "+filesObject+"?key=k", "", 200, "first")
	restored := must(http.DefaultClient.Do(c.signed("HEAD", "", "/files/k", ""))) //nolint:bodyclose // it cannot see through must
	defer restored.Body.Close()
	if restored.Header.Get("X-Amz-Server-Side-Encryption") == "" {
		t.Error("restoring a version left it unencrypted")
	}

	c.do("PUT /buckets/files/public", `{"public":true}`, 200, "")
	c.do("PUT /buckets/files/site", `{"enabled":true,"index_document":"a/b"}`, 400, "slash")
	c.do("PUT /buckets/files/site", `{"enabled":true,"index_document":"k","error_document":"k2"}`, 200, "")
	c.expect(c.request("GET", "files.web.example.test", "/", ""), 200, "first")
	c.expect(c.request("GET", "files.web.example.test", "/absent", ""), 404, "neighbour")
	c.do("PUT /buckets/files/site", `{"enabled":false}`, 200, "")
	c.do("GET /buckets/files/site", "", 200, `{"enabled":false}`)
}

func TestAdminObjectsHeedRightsAndScripts(t *testing.T) {
	c := startCaller(t)
	c.do("POST /buckets", `{"name":"files"}`, 200, "")
	c.do("PUT "+filesObject+"?key=k", "bytes", 200, "")
	reader, stranger := c.with(`{"user":"ann","buckets":["files"],"read_only":true}`), c.with(`{"user":"bob"}`)
	for _, path := range []string{"", "/objects", "/versions", "/object?key=k", "/object/info?key=k"} {
		reader.do("GET /buckets/files"+path, "", 200, "")
		stranger.do("GET /buckets/files"+path, "", 403, "lacks the right")
	}
	stranger.do("POST "+filesObject+"/share?key=k", `{"expires_in":60}`, 403, "s3:GetObject")
	for _, route := range []string{
		"PUT " + filesObject + "?key=k", "DELETE " + filesObject + "?key=k", "POST " + filesObject + "/restore?key=k&version=null",
		"DELETE /buckets/files", "PUT /buckets/files/versioning", "PUT /buckets/files/site",
	} {
		reader.do(route, `{"enabled":true}`, 403, "lacks the right")
		stranger.do(route, `{"enabled":true}`, 403, "lacks the right")
	}

	c.expect(c.signed("PUT", "", "/files?policy", `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*",
		"Action":["s3:ListBucket","s3:ListBucketVersions"],"Resource":"arn:aws:s3:::files","Condition":{"StringLike":{"s3:prefix":"open/*"}}}]}`), 204, "")
	stranger.do("GET /buckets/files/objects?prefix=open/", "", 200, "")
	stranger.do("GET /buckets/files/versions?prefix=open/&key=k", "", 403, "")

	guard := module(t, `if (request.method == "DELETE") return Response.redirect("https://other.test/");
		if (request.method == "PUT") throw new Error("hush");
		return new Response("token: " + request.headers.get("authorization"), {headers: {"content-type": "text/html", "set-cookie": "a=b"}})`)
	guard.Bucket = "files"
	must(c.admin.Deploy(t.Context(), "guard", guard))
	if _, h := reader.do("GET "+filesObject+"?key=k", "", 200, "token: null"); h.Get("Set-Cookie") != "" || strings.Contains(h.Get("Content-Type"), "html") {
		t.Errorf("a script's headers got through: %v", h)
	}
	c.do("DELETE "+filesObject+"?key=k", "", 403, "redirect")
	if text, _ := c.do("PUT "+filesObject+"?key=k", "x", 500, "script failed"); strings.Contains(text, "hush") {
		t.Errorf("an exception got through: %s", text)
	}
}
