package gateway

import (
	"bufio"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestEditingKeepsAScriptsSettings(t *testing.T) {
	c := startCaller(t)
	const host = "app.fn.example.test"
	d := module(t, `return new Response("from a file")`)
	d.CPUMillis, d.Bindings = 70, []functions.Binding{{Name: "WHO", Kind: functions.TextBinding, Text: "ann"}}
	must(c.admin.Deploy(t.Context(), "app", d))
	c.do("PATCH /scripts/app/secrets", `{"WORD":"hush"}`, 200, "")
	c.do("GET /scripts/app/source", "", 200, "from a file")

	edit := adminapi.Edit{Language: "ts", Source: "// é\r\nexport default { fetch(_: Request, env: any) { console.log('heard'); return new Response(env.WHO + env.WORD) } }\n"}
	for _, name := range []string{"app", "fresh"} {
		c.do("PUT /scripts/"+name+"/source", string(must(json.Marshal(edit))), 200, `"url"`)
		if kept := asked[adminapi.KeptSource](c, "GET /scripts/"+name+"/source", ""); *kept.Modules[0].Text != edit.Source || kept.Modules[0].Name != "index.ts" {
			t.Errorf("kept %+v", kept)
		}
	}
	c.do("GET /scripts/app", "", 200, `"cpu_ms":70`)
	c.do("PUT /scripts/app/source", `{"source":"\nexport default {{"}`, 400, "index.js:2:")
	c.do("PUT /scripts/app/source", `{"source":"import './other.js'"}`, 400, "other.js")
	c.do("PUT /scripts/app/source", `{"source":"x","language":"go"}`, 400, "js or ts")
	c.do("PUT /scripts/app/source", `{"modules":{"index.ts":""}}`, 400, "either")

	logs := must(http.DefaultClient.Do(c.adminRequest("GET", adminapi.Prefix+"/scripts/app/logs", c.token, nil))) //nolint:bodyclose // it cannot see through must
	defer logs.Body.Close()
	c.expect(c.request("GET", host, "/", ""), 200, "annhush")
	lines := bufio.NewScanner(logs.Body)
	for lines.Scan() && lines.Text() == "" {
		continue
	}
	if !strings.Contains(lines.Text(), "heard") {
		t.Errorf("the log has %q", lines.Text())
	}

	c.do("POST /scripts/app/deployments", `{}`, 200, "")
	c.do("GET /scripts/app/source", "", 200, "from a file")

	const kind = "application/javascript+module"
	d.Bundle = must(functions.BuildUpload(functions.Upload{Main: "m.js", Modules: []functions.Module{
		{Name: "m.js", ContentType: kind, Content: []byte(`import {f} from "./b.js"; import d from "d"; export default { fetch: (_, env) => f(env.WHO, d) }`)},
		{Name: "b.js", ContentType: kind, Content: []byte(`export const f = () => new Response()`)},
		{Name: "d", ContentType: "application/octet-stream", Content: []byte("xyz")},
	}}))
	must(c.admin.Deploy(t.Context(), "app", d))
	kept := asked[adminapi.KeptSource](c, "GET /scripts/app/source", "")
	if m := kept.Modules; len(m) != 3 || m[0].Name != "m.js" || m[1].Text == nil || m[2].Text != nil || m[2].Size != 3 {
		t.Fatalf("kept %+v", kept)
	}
	change := func(name string) string {
		const text = `export const f = (who, d) => new Response(who + d.byteLength)`
		return string(must(json.Marshal(adminapi.Edit{ID: kept.ID, Modules: map[string]string{name: text}})))
	}
	c.do("PUT /scripts/app/source", change("d"), 400, "no module of text")
	c.do("PUT /scripts/app/source", change("b.js"), 200, `"url"`)
	c.expect(c.request("GET", host, "/", ""), 200, "ann3")
	c.do("PUT /scripts/app/source", change("b.js"), 409, "other code was deployed")
}

func TestFailedSignInsAreLimitedOnBothAPIs(t *testing.T) {
	c := startCaller(t)
	ann := c.with(`{"user":"ann"}`)
	paths := []string{adminapi.Prefix + "/whoami", adminapi.CloudflarePrefix + "/accounts/-/r2/buckets"}
	for i := range 10 {
		c.expect(c.adminRequest("GET", paths[i%2], ann.token+"x", nil), 401, "wrong")
	}
	if _, h := ann.do("GET /whoami", "", 429, "too many failed sign-ins"); h.Get("Retry-After") == "" {
		t.Error("the refusal does not say how long to wait")
	}
	c.expect(c.adminRequest("GET", paths[1], ann.token, nil), 429, "too many failed sign-ins")
	c.do("GET /whoami", "", 200, `"root":true`)
}
