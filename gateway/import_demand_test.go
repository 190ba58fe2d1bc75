package gateway

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func onDemand(t *testing.T, keys ...string) *move {
	m := newMove(t)
	for _, key := range keys {
		m.from.s3Call("PUT", "/old/"+key, "source's "+key, 200, "", "x-amz-tagging", "from=afar")
	}
	must(m.to.admin.ImportOnDemand(t.Context(), "new", m.request))
	return m
}

func TestEveryWayInFetchesAMissOnce(t *testing.T) {
	keys := []string{"get", "head", "range", "tags", "copy", "create", "index.html", "script", "policy"}
	m := onDemand(t, keys...)
	m.to.expect(m.to.request("GET", "", "/new/get", ""), 403, "AccessDenied")
	m.expectReads("/old/get", 0)

	var readers sync.WaitGroup
	for range 16 {
		readers.Go(func() { m.to.s3Call("GET", "/new/get", "", 200, "source's get") })
	}
	readers.Wait()
	m.to.s3Call("GET", "/new?list-type=2", "", 200, "<KeyCount>1</KeyCount>")
	m.to.s3Call("HEAD", "/new/head", "", 200, "")
	m.to.s3Call("GET", "/new/range", "", 206, "ran", "range", "bytes=9-11")
	m.to.s3Call("GET", "/new/tags?tagging", "", 200, "afar")
	m.to.s3Call("PUT", "/new/copied", "", 200, "ETag", "x-amz-copy-source", "new/copy")
	m.to.s3Call("PUT", "/new/create", "mine", 412, "", "if-none-match", "*")
	m.to.s3Call("GET", "/new/nowhere", "", 404, "NoSuchKey")

	m.to.s3Call("PUT", "/new?policy", `{"Version":"2012-10-17","Statement":[
		{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"arn:aws:s3:::new/policy"}]}`, 204, "")
	m.to.expect(m.to.request("GET", "", "/new/policy", ""), 200, "source's policy")
	m.to.s3Call("PUT", "/new?website", "<WebsiteConfiguration><IndexDocument><Suffix>index.html</Suffix></IndexDocument></WebsiteConfiguration>", 200, "")
	must(m.to.admin.SetPublic(t.Context(), "new", true))
	m.to.expect(m.to.request("GET", "new.web.example.test", "/", ""), 200, "source's index.html")

	reader := module(t, `return new Response((await env.BUCKET.get("script")).body)`)
	reader.Bindings = []functions.Binding{{Name: "BUCKET", Kind: functions.R2Binding, Bucket: "new"}}
	must(m.to.admin.Deploy(t.Context(), "reader", reader))
	must(m.to.admin.Attach(t.Context(), "new", adminapi.Attachment{Script: "reader"}))
	m.to.s3Call("GET", "/new/anything", "", 200, "source's script")

	m.run("copied 0, present 9, kept 0, deleted 0, failed 0")
	for _, key := range keys {
		m.expectReads("/old/"+key, 1)
	}
}

func TestOnDemandRemembersDeletesAndKeepsItsKeySecret(t *testing.T) {
	m := onDemand(t, "fetched", "unfetched", "written", "later", "never", "a//b")
	m.to.s3Call("GET", "/new/fetched", "", 200, "source's")
	m.to.s3Call("PUT", "/new/written", "mine", 200, "")
	for _, key := range []string{"fetched", "unfetched", "written"} {
		m.to.s3Call("DELETE", "/new/"+key, "", 204, "")
	}
	secret := []byte(m.request.Source.SecretKey)
	if shown := must(json.Marshal(must(m.to.admin.Imports(t.Context())))); bytes.Contains(shown, secret) || !bytes.Contains(shown, []byte(`"old"`)) {
		t.Errorf("the list of imports is %s", shown)
	}
	m.to.stop()
	drives := os.DirFS(filepath.Join(m.config.DataDir, "drives"))
	_ = fs.WalkDir(drives, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type().IsRegular() && bytes.Contains(must(fs.ReadFile(drives, path)), secret) {
			t.Errorf("%s holds the source's key, or is unreadable: %v", path, err)
		}
		return nil
	})

	m.to = start(t, m.config)
	for _, key := range []string{"fetched", "unfetched", "written", "a//b"} {
		m.to.s3Call("GET", "/new/"+key, "", 404, "NoSuchKey")
	}
	m.onRead("/old/later", func(r *http.Response) { r.StatusCode = http.StatusForbidden })
	m.to.s3Call("GET", "/new/later", "", 503, "import source")
	for code, status := range map[string]int{"XMinioInvalidObjectName": 404, "ExpiredToken": 503} {
		m.tamper.Store(new(func(r *http.Response) { refuseAs(r, http.StatusBadRequest, code) }))
		m.to.s3Call("GET", "/new/later", "", status, "")
	}
	m.tamper.Store(nil)
	m.to.s3Call("GET", "/new/later", "", 200, "source's later")

	must(m.to.admin.StopImport(t.Context(), "new", false))
	m.to.s3Call("GET", "/new/never", "", 404, "NoSuchKey")
	m.run("copied 2, present 1, kept 0, deleted 3, failed 0")
}
