package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	accountPath = "/accounts/any"
	kvPath      = accountPath + "/storage/kv/namespaces"
	notesPath   = kvPath + "/notes"
)

// api returns a request to Cloudflare's API. The headers are names and values in turn.
func (r *rig) api(method, path, body string, headers ...string) *http.Request {
	request := r.adminRequest(method, adminapi.CloudflarePrefix+path, r.target.AccessKey+":"+r.target.SecretKey, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return request
}

// step is a request to Cloudflare's API, with its status and a part of its answer.
type step struct {
	method, path, body string
	status             int
	part               string
}

func (r *rig) walk(base string, steps []step) {
	r.t.Helper()
	for _, s := range steps {
		r.expect(r.api(s.method, base+s.path, s.body), s.status, s.part)
	}
}

func startWithNotes(t *testing.T) *rig {
	r := start(t, testConfig(t))
	must(r.admin.CreateNamespace(t.Context(), "notes"))
	return r
}

func TestKVNamespacesOverHTTP(t *testing.T) {
	r := startWithNotes(t)
	r.walk(kvPath, []step{
		{"POST", "", "\ufeff" + `{"title":"a b"}`, 200, `{"success":true,"errors":[],"messages":[],"result":{"id":"`},
		{"POST", "", `{"title":"notes"}`, 400, `"code":10014`},
		{"POST", "", `{}`, 400, `"code":10019`},
		{"POST", "", `{`, 400, `"code":10012`},
		{"GET", "?per_page=1&page=2", "", 200, `"result_info":{"page":2,"per_page":1,"count":1,"total_count":2,"total_pages":2}`},
		{"GET", "?per_page=1&direction=desc", "", 200, `"title":"notes"`},
		{"GET", "?page=2", "", 200, `"result":[]`},
		{"GET", "?order=size", "", 400, "title or id"},
		{"PUT", "/a%20b", `{"title":"c"}`, 200, `"title":"c"`},
		{"DELETE", "/c", "", 200, ""},
		{"GET", "/c/values/k", "", 404, `"code":10013`},
		{"PATCH", "/notes", "", 405, "GET, PUT, DELETE"},
		{"GET", "/notes/other", "", 404, `"code":7000`},
	})
	r.expect(r.adminRequest("GET", adminapi.CloudflarePrefix+kvPath, r.target.AccessKey+":wrong", nil), 401, `"code":10000`)
}

func TestKVValuesOverHTTP(t *testing.T) {
	r := startWithNotes(t)
	keys := []string{" ", "/", "100%", "a%2Fb", "a+b", "a/../b", "a//b", "a;b", "a?b#c", strings.Repeat("k", 512), "x\ny", "日本"}
	for _, key := range keys {
		r.expect(r.api("PUT", notesPath+"/values/"+url.PathEscape(key), "<"+key+">"), 200, "")
		r.expect(r.api("GET", notesPath+"/values/"+url.PathEscape(key), ""), 200, "<"+key+">")
	}
	var listed []string
	for cursor, more := "", true; more; more = cursor != "" {
		var page struct {
			Result []adminapi.ListedKey
			Info   struct{ Cursor string } `json:"result_info"`
		}
		if err := json.Unmarshal([]byte(r.expect(r.api("GET", notesPath+"/keys?limit=5&cursor="+cursor, ""), 200, "")), &page); err != nil {
			t.Fatal(err)
		}
		for _, key := range page.Result {
			listed = append(listed, key.Name)
		}
		cursor = page.Info.Cursor
	}
	if !slices.Equal(listed, keys) {
		t.Errorf("listed %q", listed)
	}

	r.walk(notesPath, []step{
		{"GET", "/keys?prefix=a;", "", 200, `"result":[{"name":"a;b"}]`},
		{"GET", "/keys?cursor=!", "", 400, "cursor"},
		{"GET", "/keys?limit=1001", "", 400, "1 to 1000"},
		{"PUT", "/values/t?expiration=3000000000", "", 200, ""},
		{"GET", "/keys?prefix=t", "", 200, `[{"name":"t","expiration":3000000000}]`},
		{"GET", "/metadata/t", "", 200, `"result":null`},
		{"PUT", "/values/t?expiration_ttl=59", "", 400, `"code":10034`},
		{"PUT", "/values/t?expiration=1000", "", 400, `"code":10033`},
		{"PUT", "/values/t?expiration_ttl=soon", "", 400, "number of seconds"},
		{"PUT", "/values/..", "", 400, `"code":10030`},
		{"PUT", "/values/" + strings.Repeat("k", 513), "", 414, "512"},
		{"DELETE", "/values/t", "", 200, ""},
		{"DELETE", "/values/t", "", 200, ""},
		{"GET", "/values/t", "", 404, `"code":10009`},
	})

	form := func(fields ...string) *http.Request {
		var body strings.Builder
		for field := range slices.Chunk(fields, 2) {
			fmt.Fprintf(&body, "--x\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n", field[0], field[1])
		}
		return r.api("PUT", notesPath+"/values/f", body.String()+"--x--\r\n", "Content-Type", "multipart/form-data; boundary=x")
	}
	r.expect(form("value", "kept", "metadata", `{"a": "<b>"}`), 200, "")
	r.expect(form("metadata", "1"), 400, `no \"value\"`)
	r.expect(form("value", "v", "metadata", "{"), 400, "not JSON")
	r.expect(form("value", "v", "metadata", strings.Repeat("1", 1025)), 413, "1024")
	r.expect(form("value", "v", "expiration_ttl", "60"), 400, "goes in the query")
	r.expect(r.api("GET", notesPath+"/values/f", ""), 200, "kept")
	r.expect(r.api("GET", notesPath+"/metadata/f", ""), 200, `"result":{"a":"<b>"}`)
}

func TestKVTakesTheLargestValueAndNoMore(t *testing.T) {
	r, ctx := startWithNotes(t), t.Context()
	value := make([]byte, namespace.MaxValueBytes+1)
	must(rand.NewChaCha8([32]byte{}).Read(value))
	if err := r.admin.PutValue(ctx, "notes", "k", value[1:], adminapi.ValueOptions{Metadata: "1"}); err != nil {
		t.Fatal(err)
	}
	refused(t, r.admin.PutValue(ctx, "notes", "k", value, adminapi.ValueOptions{}), 413, "25 MiB")
	stored := must(r.admin.Value(ctx, "notes", "k"))
	defer stored.Close()
	if !bytes.Equal(must(io.ReadAll(stored)), value[1:]) {
		t.Error("the value came back changed")
	}
	r.expect(r.api("POST", notesPath+"/bulk/get", `{"keys":["k","k"]}`), 413, "25 MiB")
}

func TestKVConditionsOverHTTP(t *testing.T) {
	r := startWithNotes(t)
	send := func(status int, method, body string, headers ...string) (etag string) {
		t.Helper()
		response, err := http.DefaultTransport.RoundTrip(r.api(method, notesPath+"/values/k", body, append(headers, "Connection", "close")...))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != status {
			t.Errorf("%s with %q: got %d, want %d", method, headers, response.StatusCode, status)
		}
		return response.Header.Get("ETag")
	}
	send(412, "PUT", "lost", "If-Match", "*")
	first := send(200, "PUT", "same", "If-None-Match", "*")
	send(412, "PUT", "lost", "If-None-Match", "*")
	send(304, "GET", "", "If-None-Match", "W/"+first)
	second := send(200, "PUT", "same", "If-Match", `"other", `+first)
	for _, stale := range []string{first, "W/" + second, ""} {
		send(412, "PUT", "lost", "If-Match", stale)
		send(412, "DELETE", "", "If-Match", stale)
		send(412, "GET", "", "If-Match", stale)
	}
	r.expect(r.api("DELETE", notesPath+"/bulk", `["k"]`, "If-Match", first), 400, "cannot be conditional")
	r.expect(r.api("PUT", notesPath+"/bulk", `[{"key":"k","value":""}]`, "If-None-Match", "*"), 400, "cannot be conditional")
	if got := send(200, "HEAD", ""); got != second {
		t.Errorf("the ETag is %s, want %s", got, second)
	}
	send(200, "DELETE", "", "If-Match", second)
	send(404, "GET", "")
}
