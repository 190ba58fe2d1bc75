package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const testMetricsToken = "a-token-for-prometheus"

// scrape waits for the public port, since a request is counted only after its answer has left.
func (r *rig) scrape() string {
	r.t.Helper()
	pollUntil(r.t, "the public port is quiet", func() bool { return must(r.admin.Traffic(r.t.Context())).Connections == 0 })
	return r.expect(r.metricsRequest("GET", testMetricsToken), 200, "")
}

func (r *rig) metricsRequest(method, token string) *http.Request {
	request := must(http.NewRequest(method, r.Info.AdminURL+"/metrics", nil))
	request.Header.Set("Authorization", "Bearer "+token)
	return request
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.MetricsToken = testMetricsToken
	r := start(t, config)
	must(r.admin.Deploy(t.Context(), "zzscript", module(t, `return new Response("hi")`)))
	r.expect(r.signed("PUT", "", "/zzbucket", ""), 200, "")
	r.expect(r.signed("PUT", "", "/zzbucket/zzkey", "hello"), 200, "")
	r.expect(r.signed("GET", "", "/zzbucket/zzkey", ""), 200, "hello")
	r.expect(r.signed("GET", "", "/zzbucket/zzmissing", ""), 404, "")
	r.expect(r.request("GET", "zzscript.fn.example.test", "/zzpath", ""), 200, "hi")
	r.expect(r.request("GET", "zzsite.web.example.test", "/zzpath", ""), 404, "")
	r.expect(r.request("ZZMETHOD", "", "/", ""), 501, "")
	r.expect(r.adminRequest("GET", adminapi.Prefix+"/zzroute", r.target.AccessKey+":"+r.target.SecretKey, nil), 404, "")

	page := r.scrape()
	for _, want := range []string{
		`ledge_requests_total{api="s3",operation="GetObject",status="2xx"} 1`,
		`ledge_requests_total{api="s3",operation="GetObject",status="4xx"} 1`,
		`ledge_requests_total{api="s3",operation="invalid",status="5xx"} 1`,
		`ledge_requests_total{api="script",operation="GET",status="2xx"} 1`,
		`ledge_requests_total{api="site",operation="GET",status="4xx"} 1`,
		`ledge_requests_total{api="admin",operation="PUT /scripts/*",status="2xx"} 1`,
		`ledge_request_bytes_total{api="s3",operation="PutObject"} 5`,
		`ledge_script_runs_total{outcome="ok"} 1`,
		"ledge_drives_can_lose 2", "ledge_objects 1", "ledge_stored_bytes 5", "ledge_event_backlog 0",
	} {
		if !strings.Contains(page, "\n"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if name := regexp.MustCompile(`(?i).*zz(bucket|key|missing|script|site|path|method|route).*`).FindString(page); name != "" {
		t.Errorf("a client's text became a label: %s", name)
	}
	checkExposition(t, page)
	if got := must(r.admin.Traffic(t.Context())); got.Requests != 7 || got.ClientErrors != 2 || got.ServerErrors != 1 || got.SentBytes == 0 {
		t.Errorf("traffic: %+v", got)
	}

	user := r.as(adminapi.KeySpec{User: "ann"})
	r.expect(r.metricsRequest("GET", r.target.AccessKey+":"+r.target.SecretKey), 200, "ledge_objects")
	r.expect(r.metricsRequest("GET", user.target.AccessKey+":"+user.target.SecretKey), 403, "metrics token")
	r.expect(r.metricsRequest("GET", testMetricsToken+"x"), 401, "")
	r.expect(r.metricsRequest("GET", ""), 401, "")
	r.expect(r.metricsRequest("POST", testMetricsToken), 405, "")
	r.expect(r.adminRequest("GET", adminapi.Prefix+"/traffic", testMetricsToken, nil), 401, "")
}

// checkExposition wants each series once, in its family, and each of our families in the manual.
func checkExposition(t *testing.T, page string) {
	t.Helper()
	manual := string(must(os.ReadFile("../docs/monitoring.md")))
	sample := regexp.MustCompile(`^([a-z_]+(?:\{(?:[a-z]+="[^"]*",?)+\})?) -?[0-9.]+\n$`)
	family, seen := "", map[string]bool{}
	for line := range strings.Lines(page) {
		if _, err := fmt.Sscanf(line, "# TYPE %s", &family); err == nil && strings.HasPrefix(family, "ledge_") && !strings.Contains(manual, "`"+family+"`") {
			t.Errorf("the manual lacks %s", family)
		}
		if line[0] == '#' {
			continue
		}
		match := sample.FindStringSubmatch(line)
		if match == nil || !strings.HasPrefix(line, family) || seen[match[1]] {
			t.Fatalf("under %s: %q", family, line)
		}
		seen[match[1]] = true
	}
}

func TestMetricsTokenMustBeHardToGuess(t *testing.T) {
	for _, token := range []string{"short", "long enough but with spaces"} {
		config := testConfig(t)
		config.MetricsToken = token
		if _, err := Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), "metrics token") {
			t.Errorf("%q: got %v", token, err)
		}
	}
}

func TestAccessLogFindsARequestByItsID(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.AccessLog = filepath.Join(config.DataDir, "access.log") // a folder that is yet to be made
	r := start(t, config)
	r.expect(r.signed("PUT", "", "/photos", ""), 200, "")
	request := r.signed("PUT", "", "/photos/cat.jpg?x-id=hidden", "hello")
	request.Header.Set("X-Request-Id", "chosen")
	request.Header.Set("User-Agent", `a","user":"forged`)
	request.Close = true
	response := must(http.DefaultTransport.RoundTrip(request)) //nolint:bodyclose // it cannot see through must
	response.Body.Close()
	r.stop()

	id := response.Header.Get("X-Request-Id")
	if len(id) != 16 || id != response.Header.Get("X-Amz-Request-Id") {
		t.Errorf("the ids differ: %v", response.Header)
	}
	text := string(must(os.ReadFile(config.AccessLog)))
	var got map[string]any
	if err := json.Unmarshal([]byte(regexp.MustCompile(".*"+id+".*").FindString(text)), &got); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	for field, want := range map[string]any{
		"request_id": id, "client": "127.0.0.1", "operation": "PutObject", "bucket": "photos", "key": "cat.jpg",
		"status": 200.0, "received_bytes": 5.0, "user": "root", "user_agent": request.UserAgent(),
	} {
		if got[field] != want {
			t.Errorf("%s is %v, want %v", field, got[field], want)
		}
	}
	if strings.Count(text, "\n") != 2 || strings.Contains(text, "hidden") || strings.Contains(text, "Signature") {
		t.Errorf("the log is %q", text)
	}
}
