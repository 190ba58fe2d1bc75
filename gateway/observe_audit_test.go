package gateway

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// audited returns a line for each entry that q selects, oldest first.
func (r *rig) audited(q adminapi.AuditQuery) (lines []string) {
	for more := true; more; more = q.Cursor != "" {
		page := must(r.admin.Audit(r.t.Context(), q))
		for _, e := range page.Entries {
			lines = append(lines, fmt.Sprint(e.User, " ", e.API, " ", e.Operation, " ", e.Outcome))
		}
		q.Cursor = page.Cursor
	}
	slices.Reverse(lines)
	return lines
}

func TestAuditLogRecordsChangesByEveryWayIn(t *testing.T) {
	t.Parallel()
	config, ctx := testConfig(t), t.Context()
	r := start(t, config)
	ann := r.as(adminapi.KeySpec{User: "ann"})
	ann.expect(ann.signed("PUT", "", "/photos", ""), 200, "")
	ann.expect(ann.signed("PUT", "", "/photos/cat.jpg", "data is no setting"), 200, "")
	must(ann.admin.SetPublic(ctx, "photos", true))
	_, err := ann.admin.CreateKey(ctx, adminapi.KeySpec{User: "eve"})
	refused(t, err, 403, "root")
	ann.expect(ann.api("DELETE", "/accounts/a/workers/scripts/api", ""), 403, "")
	r.expect(r.api("POST", "/accounts/a/storage/kv/namespaces", `{"title":"notes"}`), 200, "")
	r.expect(r.signed("DELETE", "", "/photos", ""), 409, "")
	r.expect(r.request("DELETE", "", "/photos", ""), 403, "")
	r.expect(r.adminRequest("POST", adminapi.Prefix+"/keys", "a:stranger", nil), 401, "")
	r.stop()

	r = start(t, config)
	all := []string{
		"root admin POST /keys done",
		"ann s3 CreateBucket done",
		"ann admin PUT /buckets/*/public done",
		"ann admin POST /keys denied",
		"ann cloudflare DELETE /accounts/-/workers/scripts/* denied",
		"root cloudflare POST /accounts/-/storage/kv/namespaces done",
		"root s3 DeleteBucket failed",
	}
	entries := must(r.admin.Audit(ctx, adminapi.AuditQuery{})).Entries
	for q, want := range map[adminapi.AuditQuery][]string{
		{}: all, {Limit: 2}: all, {User: "ann", Limit: 3}: all[1:5], {Match: "NOTES"}: all[5:6], {Since: entries[1].Time}: all[5:],
	} {
		if got := r.audited(q); !slices.Equal(got, want) {
			t.Errorf("%+v: got %q, want %q", q, got, want)
		}
	}
	if first := entries[len(entries)-1]; first.Details["access_key"] != ann.target.AccessKey || first.Client != "127.0.0.1" {
		t.Errorf("the new key's entry is %+v", first)
	}
	if text := string(must(json.Marshal(entries))); strings.Contains(text, ann.target.SecretKey) {
		t.Errorf("a secret is recorded: %s", text)
	}

	root := r.target.AccessKey + ":" + r.target.SecretKey
	for query, part := range map[string]string{"limit=1001": "limit", "since=today": "since", "cursor=x": "cursor"} {
		r.expect(r.adminRequest("GET", adminapi.Prefix+"/audit?"+query, root, nil), 400, part)
	}
	r.expect(r.adminRequest("GET", adminapi.Prefix+"/audit", ann.target.AccessKey+":"+ann.target.SecretKey, nil), 403, "root")
}

func TestLiveLogsStreamUntilShutdown(t *testing.T) {
	t.Parallel()
	r := start(t, testConfig(t))
	root := r.target.AccessKey + ":" + r.target.SecretKey
	r.expect(r.adminRequest("GET", adminapi.Prefix+"/scripts/greeter/logs", root, nil), 404, "")
	must(r.admin.Deploy(t.Context(), "greeter", module(t, `console.log("two\nlines"); return new Response("hi")`)))
	response := must(http.DefaultTransport.RoundTrip(r.adminRequest("GET", adminapi.Prefix+"/scripts/greeter/logs", root, nil))) //nolint:bodyclose // it cannot see through must
	defer response.Body.Close()
	in := bufio.NewReader(response.Body)
	line := must(in.ReadString('\n'))
	r.expect(r.request("GET", "greeter.fn.example.test", "/", ""), 200, "hi")
	for line == "\n" {
		line = must(in.ReadString('\n'))
	}
	if !json.Valid([]byte(line)) || !strings.Contains(line, `two\nlines`) {
		t.Errorf("got %q", line)
	}
	r.stop()
	if _, err := io.Copy(io.Discard, in); err != nil {
		t.Errorf("the stream ended with %v", err)
	}
}
