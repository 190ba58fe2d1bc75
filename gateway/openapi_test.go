package gateway

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// caller calls ledge's own API with one key, and holds every success against
// the server's description of it.
type caller struct {
	*rig
	token       string
	description *openapi3.T
}

func startCaller(t *testing.T) caller {
	t.Parallel()
	r := start(t, testConfig(t))
	text := r.expect(r.adminRequest("GET", adminapi.Prefix+"/openapi.json", "", nil), 200, "openapi")
	return caller{r, r.target.AccessKey + ":" + r.target.SecretKey, must(openapi3.NewLoader().LoadFromData([]byte(text)))}
}

// with returns a caller that holds a new key.
func (c caller) with(spec string) caller {
	key := asked[adminapi.Key](c, "POST /keys", spec)
	c.token = key.AccessKey + ":" + key.SecretKey
	return c
}

// do sends "METHOD PATH" with headers given as names and values, and checks the status and a part of the body.
func (c caller) do(route, body string, status int, part string, header ...string) (string, http.Header) {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := c.adminRequest(method, adminapi.Prefix+path, c.token, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Close = true
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	got := must(io.ReadAll(response.Body))
	if response.StatusCode != status || !bytes.Contains(got, []byte(part)) {
		c.t.Fatalf("%s: got %d %.300q, want %d with %q", route, response.StatusCode, got, status, part)
	}
	if status == http.StatusOK {
		c.checkDescribed(method, must(url.Parse(path)), []byte(body), got)
	}
	return string(got), response.Header
}

func asked[T any](c caller, route, body string) (result T) {
	c.t.Helper()
	text, _ := c.do(route, body, 200, "")
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		c.t.Fatal(err)
	}
	return result
}

func (c caller) checkDescribed(method string, u *url.URL, sent, got []byte) {
	c.t.Helper()
	for path, item := range c.description.Paths.Map() {
		o := item.GetOperation(method)
		if o == nil || !regexp.MustCompile("^"+regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "[^/]+")+"$").MatchString(u.Path) {
			continue
		}
		for name := range u.Query() {
			if o.Parameters.GetByInAndName("query", name) == nil {
				c.t.Errorf("%s has no parameter %q", o.OperationID, name)
			}
		}
		if len(sent) > 0 {
			c.checkFits(o, o.RequestBody.Value.Content, sent)
		}
		c.checkFits(o, o.Responses.Status(http.StatusOK).Value.Content, got)
		return
	}
	c.t.Errorf("%s %s is not described", method, u.Path)
}

func (c caller) checkFits(o *openapi3.Operation, content openapi3.Content, body []byte) {
	c.t.Helper()
	media := content["application/json"]
	if media == nil {
		return
	}
	var value any
	err := json.Unmarshal(body, &value)
	if err == nil {
		err = media.Schema.Value.VisitJSON(value)
	}
	if err != nil {
		c.t.Errorf("%s: %.300s does not fit the description: %.300v", o.OperationID, body, err)
	}
}

// The server gives no description unless it has exactly the routes that are served.
func TestDescriptionIsValidAndTrue(t *testing.T) {
	c := startCaller(t)
	if err := c.description.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	deployment := string(must(json.Marshal(module(t, `return fetch(request)`))))
	for _, step := range [][2]string{
		{"POST /buckets", `{"name":"files"}`},
		{"PUT /buckets/files/object?key=k", "bytes"},
		{"PUT /buckets/files/public", `{"public":true}`},
		{"PUT /buckets/files/fallback", `{"single_page":true}`},
		{"PUT /buckets/files/quota", `{"max_objects":9}`},
		{"PUT /scripts/app", deployment},
		{"PATCH /scripts/app/secrets", `{"A":"b"}`},
		{"PATCH /scripts/app/secrets", `{"A":null}`},
		{"PUT /scripts/app/crons", `["0 0 1 1 *"]`},
		{"POST /scripts/app/deployments", `{}`},
		{"POST /scripts/app/assets", `{"/a":{"hash":"0123456789abcdef0123456789abcdef","size":1}}`},
		{"PUT /buckets/files/script", `{"script":"app"}`},
		{"POST /buckets/files/events", `{"id":"all","script":"app","events":["s3:ObjectCreated:*"]}`},
		{"POST /routes", `{"pattern":"api.other.test/*","script":"app"}`},
		{"PUT /domains/www.other.test", `{"bucket":"files"}`},
		{"POST /keys", `{"user":"ann","access_key":"ANNANNANNANNANNANN01","secret_key":"a-secret-that-is-long-enough"}`},
		{"POST /heal", ""},
		{"POST /scrub", ""},
		{"GET /usage?daily=true", ""},
	} {
		c.do(step[0], step[1], 200, "")
	}

	stranger := c.with(`{"user":"bob"}`)
	names := strings.NewReplacer("{bucket}", "files", "{script}", "app")
	for path, item := range c.description.Paths.Map() {
		for method, o := range item.Operations() {
			route := method + " " + names.Replace(path)
			if strings.Contains(o.Description, "root") {
				stranger.do(route, "", 403, "root key")
			}
			success := o.Responses.Status(http.StatusOK)
			if method == "GET" && success != nil && success.Value.Content["application/json"] != nil &&
				!strings.Contains(route, "{") && !strings.HasSuffix(route, "/info") {
				c.do(route, "", 200, "")
			}
		}
	}

	for _, path := range []string{
		"/keys/ANNANNANNANNANNANN01", "/domains/www.other.test", "/routes?pattern=api.other.test/*", "/buckets/files/events/all/backlog",
		"/buckets/files/events/all", "/buckets/files/script?script=app", "/scripts/app",
	} {
		c.do("DELETE "+path, "", 200, "")
	}
}
