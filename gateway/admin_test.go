package gateway

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (r *rig) adminRequest(method, path, token string, body io.Reader) *http.Request {
	request := must(http.NewRequest(method, r.Info.AdminURL+path, body))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

func TestAdminAPINeedsTheRootKey(t *testing.T) {
	r := start(t, testConfig(t))
	r.expect(r.adminRequest("GET", "/healthz", "", nil), 200, "ok")
	r.expect(r.adminRequest("GET", "/absent", "", nil), 404, r.Info.Endpoint)
	access, secret := r.target.AccessKey, r.target.SecretKey
	for _, token := range []string{"", ":", access, access + ":", access + ":" + secret + "x", "other:" + secret} {
		r.expect(r.adminRequest("GET", "/ledge/v1/buckets", token, nil), 401, `"error"`)
		r.expect(r.adminRequest("GET", "/ledge/v1/absent", token, nil), 401, `"error"`)
	}
	r.expect(r.adminRequest("GET", "/ledge/v1/buckets", access+":"+secret, nil), 200, "[]")
}

func TestAdminAPINamesWhatIsWrong(t *testing.T) {
	r := start(t, testConfig(t))
	r.expect(r.signed("PUT", "", "/files", ""), 200, "")
	token := r.target.AccessKey + ":" + r.target.SecretKey
	const public = "/buckets/files/public"
	huge := strings.Repeat(" ", 1<<20)
	for _, tc := range []struct {
		method, path, body string
		status             int
		part               string
	}{
		{"PUT", public, "\ufeff{\"public\": true}\r\n", 200, `"public":true`},
		{"PUT", public, "", 400, "JSON body"},
		{"PUT", public, "{}", 400, "true or false"},
		{"PUT", public, `{"publik":true}`, 400, "publik"},
		{"PUT", public, `{"public":true}}`, 400, "after its JSON"},
		{"PUT", public, strings.Repeat("[", 50_000), 400, "JSON"},
		{"PUT", public, huge, 413, "65536"},
		{"POST", public, "", 405, "PUT"},
		{"PUT", "/buckets/absent/public", `{"public":true}`, 404, "absent"},
		{"PUT", "/buckets/files/script", `{"script":"absent"}`, 404, "absent"},
		{"PUT", "/scripts/Bad_Name", `{"bundle":{"code":""}}`, 400, "Bad_Name"},
		{"PUT", "/scripts/a", `{"anonymous":true}`, 400, "bucket"},
		{"DELETE", "/scripts/absent", "", 404, "absent"},
		{"GET", "/usage?month=December", "", 400, "YYYY-MM"},
		{"GET", "/usage?bucket=absent", "", 404, "absent"},
		{"GET", "/usage?bucket=%zz", "", 400, "query"},
		{"GET", "/buckets/", "", 404, "route"},
	} {
		r.expect(r.adminRequest(tc.method, adminapi.Prefix+tc.path, token, strings.NewReader(tc.body)), tc.status, tc.part)
	}
	chunked := io.MultiReader(strings.NewReader(huge[:100_000]))
	r.expect(r.adminRequest("PUT", adminapi.Prefix+public, token, chunked), 413, "65536")
}

func TestScriptOnABucket(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	r.expect(r.signed("PUT", "", "/files", ""), 200, "")
	d := module(t, `return new Response("guarded")`)

	d.Bucket = "absent"
	_, err := r.admin.Deploy(ctx, "guard", d)
	refused(t, err, 404, "absent")
	if scripts := must(r.admin.Scripts(ctx)); len(scripts) != 0 {
		t.Errorf("a refused deploy left %v", scripts)
	}

	d.Bucket, d.Anonymous, d.CPUMillis = "files", true, 70
	if s := must(r.admin.Deploy(ctx, "guard", d)); !slices.Equal(s.Buckets, []string{"files"}) || s.CPUMillis != 70 {
		t.Errorf("deployed %+v", s)
	}
	r.expect(r.request("GET", "", "/files/k", ""), 200, "guarded")
	must(r.admin.Deploy(ctx, "guard", module(t, `return new Response("newer")`)))
	r.expect(r.request("GET", "", "/files/k", ""), 200, "newer")

	_, err = r.admin.DeleteScript(ctx, "guard")
	refused(t, err, 409, "files")
	_, err = r.admin.Detach(ctx, "files", "other")
	refused(t, err, 409, "other")

	must(r.admin.Detach(ctx, "files", "guard"))
	r.expect(r.request("GET", "", "/files/k", ""), 403, "AccessDenied")
	must(r.admin.DeleteScript(ctx, "guard"))
	r.expect(r.request("GET", "guard.fn.example.test", "/", ""), 404, "")
}

func TestUsageIncludesTheLastRequest(t *testing.T) {
	r := start(t, testConfig(t))
	body := strings.Repeat("x", 1<<20)
	r.expect(r.signed("PUT", "", "/files", ""), 200, "")
	r.expect(r.signed("PUT", "", "/files/k", body), 200, "")
	r.expect(r.signed("GET", "", "/files/k", ""), 200, body)
	if u := must(r.admin.Usage(t.Context(), "files", "")); u.StoredBytes != 1<<20 || u.EgressBytes != 1<<20 || u.ClassB != 1 {
		t.Errorf("got %+v", u)
	}
}
