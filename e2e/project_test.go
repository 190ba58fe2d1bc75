package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestTheExampleProjectWorksAsItSays(t *testing.T) {
	const project = "../docs/examples/files"
	s := ledgetest.New(t, "http")
	if _, err := s.Try("deploy", project, "--env", "staging"); err == nil || !strings.Contains(err.Error(), `no environment "staging"`) {
		t.Errorf("deploying an environment that the config lacks: %v", err)
	}
	output := s.Run("deploy", project)
	for _, want := range []string{"Deployed files", "KV namespace links (created)", "bucket files (created)"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
	must(t, s.Bucket("files").Put("2026/report.pdf", []byte("figures")))
	s.Run("kv", "put", "links", "report", "2026/report.pdf")

	s.Kill()
	s.Start()
	reply := s.Expect(s.At("files.fn.localhost", "/report"), http.StatusOK, "figures")
	if got := reply.Header.Get("Cache-Control"); got != "public, max-age=60" {
		t.Errorf("the var came out as %q", got)
	}
	s.Expect(s.At("files.fn.localhost", "/other"), http.StatusNotFound, "No such link.\n")
}
