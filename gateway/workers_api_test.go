package gateway

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// workers calls Cloudflare's API for scripts, as wrangler does.
type workers struct {
	*rig
	token string
}

func startWorkers(t *testing.T) workers {
	r := start(t, testConfig(t))
	return workers{r, r.target.AccessKey + ":" + r.target.SecretKey}
}

// answer has those fields of results that tests go on with.
type answer struct {
	ID, JWT, URL string
	Buckets      [][]string
}

func (w workers) call(route, body string, status int, part string) answer {
	w.t.Helper()
	return w.send(route, "text/plain", body, status, part)
}

func (w workers) send(route, contentType, body string, status int, part string) answer {
	w.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/accounts/any/workers/" + path
	}
	request := must(http.NewRequest(method, w.target.AdminURL+adminapi.CloudflarePrefix+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+w.token)
	request.Header.Set("Content-Type", contentType)
	var envelope struct{ Result answer }
	_ = json.Unmarshal([]byte(w.expect(request, status, part)), &envelope) // a list has none of its fields
	return envelope.Result
}

// upload sends a form. Each part is a name, a type and content.
func (w workers) upload(route string, status int, want string, parts ...[3]string) answer {
	w.t.Helper()
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for _, p := range parts {
		fmt.Fprint(must(form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition(p[0], p[0])}, "Content-Type": {p[1]}})), p[2])
	}
	form.Close()
	return w.send(route, form.FormDataContentType(), body.String(), status, want)
}

func metadata(fields string) [3]string {
	return [3]string{"metadata", "application/json", "{" + fields + "}"}
}

const mainModule = `"main_module":"i.js"`

func handler(body string) [3]string {
	return [3]string{"i.js", "application/javascript+module", "export default { async fetch(request, env) { " + body + " } }"}
}

const appHost = "app.fn.example.test"

func TestWorkersAPIVersionsAndSecrets(t *testing.T) {
	w := startWorkers(t)
	for _, route := range []string{"GET services/app", "GET scripts/app/secrets", "GET scripts/app/deployments", "GET scripts/app/settings", "POST scripts/app/versions"} {
		w.call(route, "", http.StatusNotFound, `"code":10007`)
	}
	w.call("PUT scripts/app/secrets", `{"name":"S","text":"x","type":"secret_text"}`, http.StatusNotFound, `"code":10007`)

	w.upload("PUT scripts/app", http.StatusOK, "startup_time_ms",
		metadata(mainModule+`,"novel":1,"bindings":[{"name":"J","type":"json","json":{"a":1}},{"name":"KV","type":"kv_namespace","namespace_id":"abc"}]`),
		handler(`return new Response("one " + env.J.a + await env.KV.get("k") + env.S)`))
	w.call("PUT scripts/app/secrets", `{"name":"S","text":"hush","type":"secret_text"}`, http.StatusOK, `"result":{"name":"S","type":"secret_text"}`)
	w.call("GET scripts/app/settings", "", http.StatusOK, `{"name":"S","type":"secret_text"}`)
	first := must(w.admin.Scripts(t.Context()))[0].Version

	second := w.upload("POST scripts/app/versions", http.StatusOK, `"workers/tag":"v2"`,
		metadata(mainModule+`,"annotations":{"workers/tag":"v2"},"bindings":[{"name":"J","type":"inherit"}]`), handler(`return new Response("two " + env.J.a + env.S + env.T)`))
	w.get(appHost, "/", http.StatusOK, "one 1nullhush")
	activate := func(id string, share int) string {
		return fmt.Sprintf(`{"versions":[{"version_id":%q,"percentage":%d}]}`, id, share)
	}
	w.call("POST scripts/app/deployments", activate(second.ID, 50), http.StatusBadRequest, "gradual deployments are not supported")
	w.call("POST scripts/app/deployments", activate("none", 100), http.StatusNotFound, "no such version")
	w.call("POST scripts/app/deployments", activate(second.ID, 100), http.StatusOK, second.ID)
	w.call("PATCH scripts/app/secrets-bulk", `{"secrets":{"S":null,"T":{"text":"new"}}}`, http.StatusOK, "")
	w.call("PUT scripts/app/secrets", `{"name":"T"}`, http.StatusBadRequest, "with a")
	w.call("DELETE scripts/app/secrets/S", "", http.StatusNotFound, "no such secret")
	w.call("GET scripts/app/secrets", "", http.StatusOK, `[{"name":"T","type":"secret_text"}]`)
	w.call("PATCH workers/app/versions/latest", `{"env":{"U":{"text":"later"}},"annotations":{"workers/tag":"next"}}`,
		http.StatusOK, `{"name":"U","type":"secret_text"}`)
	w.call("GET scripts/app/secrets", "", http.StatusOK, `[{"name":"T","type":"secret_text"}]`)
	w.get(appHost, "/", http.StatusOK, "two 1undefinednew")

	w.call("GET scripts/app/versions?per_page=1&page=4", "", http.StatusOK, first)
	w.call("POST scripts/app/deployments", activate(first, 100), http.StatusBadRequest, "secrets have changed: T, S")
	w.call("POST scripts/app/deployments?force=true", activate(first, 100), http.StatusOK, "")
	w.get(appHost, "/", http.StatusOK, "one 1nullhush")

	w.call("PUT scripts/app/schedules", `[{"cron":"often"}]`, http.StatusBadRequest, "often")
	w.call("PUT scripts/app/schedules", `[{"cron":"0 3 * * *"}]`, http.StatusOK, "")
	w.call("GET scripts/app/schedules", "", http.StatusOK, "0 3 * * *")

	w.upload("PUT scripts/caller", http.StatusOK, "",
		metadata(`"body_part":"sw.js","bindings":[{"name":"APP","type":"service","service":"app"},{"name":"PATH","type":"text_blob","part":"path"}]`),
		[3]string{"sw.js", "application/javascript", `addEventListener("fetch", (e) => e.respondWith(APP.fetch("http://app" + PATH)))`}, [3]string{"path", "text/plain", "/x"})
	w.get("caller.fn.example.test", "/", http.StatusOK, "one 1nullhush")
	w.call("GET scripts/app/references", "", http.StatusOK, `"incoming":[{"service":"caller"}]`)
	w.call("DELETE services/app?force=false", "", http.StatusConflict, "by caller")
	w.call("DELETE services/app?force=true", "", http.StatusOK, "")
	w.get(appHost, "/", http.StatusNotFound, "")
}

func TestWorkersAPIRefusals(t *testing.T) {
	w, ok := startWorkers(t), handler(`return new Response("ok")`)
	for want, parts := range map[string][][3]string{
		`no \"metadata\"`:         {ok},
		"invalid character":       {metadata("main"), ok},
		"must name a part":        {metadata(""), ok},
		"neither code nor assets": {metadata("")},
		"i.js":                    {metadata(mainModule), handler("(")},
		"does not start":          {metadata(mainModule), {"i.js", ok[1], "throw 1"}},
		`type \"queue\"`:          {metadata(mainModule + `,"bindings":[{"name":"Q","type":"queue"}]`), ok},
		"containers":              {metadata(mainModule + `,"containers":[{}]`), ok},
		"the script is at":        {metadata(mainModule + `,"migrations":{"old_tag":"v1","new_tag":"v2","steps":[{}]}`), ok},
		"asset upload":            {metadata(mainModule + `,"assets":{"jwt":"a.b.c"}`), ok},
	} {
		w.upload("PUT scripts/app", http.StatusBadRequest, want, parts...)
	}
	w.call("PUT scripts/app", "code", http.StatusUnsupportedMediaType, "multipart")
	w.call("GET scripts", "", http.StatusOK, `"result":[]`)

	key := must(w.admin.CreateKey(t.Context(), adminapi.KeySpec{User: "ann"}))
	w.token = key.AccessKey + ":" + key.SecretKey
	for _, route := range []string{"GET scripts", "PUT scripts/app", "PUT scripts/app/routes", "POST scripts/app/tails", "POST scripts/app/assets-upload-session", "GET /zones"} {
		w.call(route, "", http.StatusForbidden, "only the root key")
	}
}

func TestWorkersAPIAssetsAndAddresses(t *testing.T) {
	w, hash := startWorkers(t), strings.Repeat("a", 32)
	manifest := `{"manifest":{"/index.html":{"hash":"` + hash + `","size":4}}}`
	session := w.call("POST scripts/app/assets-upload-session", manifest, http.StatusOK, `"buckets":[["`+hash+`"]]`)
	assets := metadata(`"assets":{"jwt":"` + session.JWT + `","config":{"not_found_handling":"single-page-application"}}`)
	w.upload("PUT scripts/app", http.StatusBadRequest, "not been uploaded", assets)

	const route = "POST assets/upload?base64=true"
	file := [3]string{hash, "text/html", base64.StdEncoding.EncodeToString([]byte("home"))}
	parts := strings.Split(session.JWT, ".")
	parts[1] = base64.RawURLEncoding.EncodeToString([]byte(`{"script":"other","exp":9999999999}`))
	workers{w.rig, strings.Join(parts, ".")}.upload(route, http.StatusUnauthorized, "token", file)
	bearer := workers{w.rig, session.JWT}
	bearer.call("GET scripts", "", http.StatusUnauthorized, "")
	bearer.upload(route, http.StatusBadRequest, "base64", [3]string{hash, "text/html", "!!!!"})
	bearer.upload(route, http.StatusOK, "jwt", file)
	w.upload("PUT scripts/other", http.StatusBadRequest, "not one for this script", assets)
	w.upload("PUT scripts/app", http.StatusOK, "", assets)
	w.get(appHost, "/any/page", http.StatusOK, "home")
	w.call("POST scripts/app/assets-upload-session", manifest, http.StatusOK, `"buckets":[]`)

	w.call("POST scripts/app/subdomain", `{"enabled":false}`, http.StatusOK, `"enabled":false`)
	w.get(appHost, "/", http.StatusNotFound, "")
	w.call("PUT scripts/app/routes", `[{"pattern":"*.example.test/*"}]`, http.StatusConflict, "own names")
	w.call("PUT scripts/app/routes", `[{"pattern":"a.test/*"}]`, http.StatusOK, "")
	w.call("GET /zones/any/workers/routes", "", http.StatusOK, `"pattern":"a.test/*","script":"app"`)
	w.call("PUT scripts/app/domains/records", `{"origins":[{"hostname":"b.test"}]}`, http.StatusOK, "")
	w.call("POST scripts/app/domains/changeset", `[{"hostname":"c.test"}]`, http.StatusOK, `"removed":[{"hostname":"b.test"}]`)
	w.get("a.test", "/", http.StatusOK, "home")
	w.get("b.test", "/", http.StatusOK, "home")
}
