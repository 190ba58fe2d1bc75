package s3api_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (b *bucket) makePublic() {
	b.t.Helper()
	_, err := admin.SetPublic(b.t.Context(), b.name, true)
	check(b.t, err)
}

func (b *bucket) attach(source string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "script.js")
	check(b.t, os.WriteFile(path, []byte(source), 0o600))
	bundle, err := functions.Build(path)
	check(b.t, err)
	_, err = admin.Deploy(b.t.Context(), b.name, adminapi.Deployment{Bundle: bundle, Bucket: b.name})
	check(b.t, err)
}

func TestScriptsRefusalIsAnErrorDocumentOnlyForS3Clients(t *testing.T) {
	b := newBucket(t)
	b.makePublic()
	b.attach(`export default { fetch(request) {
		const status = Number(request.ledge.key);
		return status ? new Response("no <way>", { status, headers: { "retry-after": "5" } }) : fetch(request);
	} }`)
	b.request("GET", "/403").do().wantError(403, "AccessDenied").want(403, "<Message>no &lt;way&gt;</Message>").
		wantHeader("Content-Type", "application/xml").wantHeader("Retry-After", "5")
	b.request("PUT", "/451").with("hello").do().wantError(451, "ScriptRefused")
	b.request("POST", "?delete").with("<Delete><Object><Key>403</Key></Object></Delete>").do().
		want(200, "<Error><Key>403</Key><Code>AccessDenied</Code>")
	b.request("GET", "/missing").do().wantError(404, "NoSuchKey")
	equal(t, "anonymous answer", b.request("GET", "/403").send().want(403).body, "no <way>")
}

func TestBadUploadIsStillTheClientsFaultBehindAScript(t *testing.T) {
	b := newBucket(t)
	b.attach(`export default { async fetch(request) {
		return request.method === "PUT" ? fetch(request, { body: await request.text() }) : fetch(request);
	} }`)
	put := func(chunks ...string) *request {
		return b.request("PUT", "/k").inChunks(signedTrailer, helloTrailer, chunks...)
	}
	put("other").send().wantError(400, "BadDigest")
	put("hello").replace("hello", "jello").send().wantError(403, "SignatureDoesNotMatch")
	for _, r := range payloadModes(b, "/k") {
		r.sendCut(len(r.body) - 1)
	}
	b.wantAbsent("k")
	put("hello").send().want(200)
	b.wantObject("k", "hello")
}
