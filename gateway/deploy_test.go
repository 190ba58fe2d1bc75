package gateway

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func bound(t *testing.T, namespace, bucket string) adminapi.Deployment {
	d := module(t, `return new Response("ok")`)
	d.Bindings = []functions.Binding{
		{Name: "KV", Kind: functions.KVBinding, Namespace: namespace},
		{Name: "FILES", Kind: functions.R2Binding, Bucket: bucket},
	}
	return d
}

func TestDeployCreatesWhatItBindsOnce(t *testing.T) {
	r := start(t, testConfig(t))
	d := bound(t, "cache", "files")
	d.Bucket = "files" // which it may be attached to at the same time
	for _, want := range []string{"[KV FILES] [files]", "[] [files]"} {
		script, err := r.admin.Deploy(t.Context(), "app", d)
		if got := fmt.Sprint(script.Created, script.Buckets); err != nil || got != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
	r.expect(r.signed(http.MethodGet, "", "/", ""), http.StatusOK, "<Name>files</Name>")
}

func TestDeployBindsANamespaceByItsTitle(t *testing.T) {
	r := start(t, testConfig(t))
	request := must(http.NewRequest(http.MethodPost, r.target.AdminURL+"/client/v4/accounts/any/storage/kv/namespaces", strings.NewReader(`{"title":"cache"}`)))
	request.Header.Set("Authorization", "Bearer "+r.target.AccessKey+":"+r.target.SecretKey)
	created := r.expect(request, http.StatusOK, "cache")

	script := must(r.admin.Deploy(t.Context(), "app", bound(t, "cache", "files")))
	if id := script.Bindings[0].Namespace; !strings.Contains(created, `"id":"`+id+`"`) {
		t.Errorf("bound %q, want the id in %s", id, created)
	}
}

func TestRefusedDeployCreatesNothing(t *testing.T) {
	r := start(t, testConfig(t))
	broken, unknown := bound(t, "cache", "files"), bound(t, "cache", "files")
	broken.Bundle.Code = "throw 1"
	unknown.Bindings[1].Kind = "queue"
	for want, d := range map[string]adminapi.Deployment{
		"does not start":                       broken,
		`"FILES": bindings of type "queue"`:    unknown,
		`binding "KV": invalid namespace id`:   bound(t, strings.Repeat("x", 200), "files"),
		`binding "FILES": invalid bucket name`: bound(t, "cache", "My_Files"),
	} {
		if _, err := r.admin.Deploy(t.Context(), "app", d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	r.expect(r.request(http.MethodGet, "app.fn.example.test", "/", ""), http.StatusNotFound, "")
	if script := must(r.admin.Deploy(t.Context(), "app", bound(t, "cache", "files"))); len(script.Created) != 2 {
		t.Errorf("a later deploy had only %q left to create", script.Created)
	}
}
