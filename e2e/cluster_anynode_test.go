//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestClusterServesAnythingThroughAnyNode(t *testing.T) {
	t.Parallel()
	nodes := ledgetest.NewCluster(t, 3, ledgetest.Flags("--allow-net", "127.0.0.1/32")).Nodes
	expectProbes(t, nodes...)
	overwriteEverywhere(t, nodes)
	revokeEverywhere(t, nodes)
	deployEverywhere(t, nodes)
	chatAcrossNodes(t, nodes)
	addUpUsage(t, nodes)
	deliverEventsOnce(t, nodes)

	for _, s := range nodes { // together, since each waits a while for the probes' sockets
		s.Signal(syscall.SIGTERM)
	}
	for _, s := range nodes {
		s.AwaitCleanExit()
	}
}

// Every node has the object cached, and must show the next version at once.
func overwriteEverywhere(t *testing.T, nodes []*ledgetest.Server) {
	nodes[0].NewBucket("strong")
	for round := range 4 * len(nodes) {
		version := fmt.Sprint("version ", round)
		must(t, nodes[round%len(nodes)].Bucket("strong").Put("a", []byte(version)))
		for i, s := range nodes {
			if got, err := s.Bucket("strong").Get("a"); string(got) != version {
				t.Errorf("node %d read %q (error: %v), want %q", i+1, got, err, version)
			}
		}
	}
}

// Every node has the key cached, and must refuse the very next request.
func revokeEverywhere(t *testing.T, nodes []*ledgetest.Server) {
	listAsAna := func(s *ledgetest.Server) error {
		_, err := s.S3.ListBuckets(t.Context(), nil, func(o *s3.Options) {
			o.Credentials = credentials.NewStaticCredentialsProvider("ANAANAANA", "ana-secret-key", "")
		})
		return err
	}
	nodes[0].Run("key", "create", "ana", "--access-key", "ANAANAANA", "--secret-key", "ana-secret-key")
	for _, s := range nodes {
		must(t, listAsAna(s))
	}
	nodes[1].Run("key", "revoke", "ANAANAANA")
	for _, s := range nodes {
		expectMentions(t, fmt.Sprint(listAsAna(s)), "InvalidAccessKeyId")
	}
}

func deployEverywhere(t *testing.T, nodes []*ledgetest.Server) {
	for i, deployer := range nodes {
		version := fmt.Sprint("version ", i)
		must(t, deployer.Deploy("app.js", fmt.Sprintf("export default { fetch: () => new Response(%q) }", version)))
		for _, s := range nodes {
			s.Expect(s.At("app.fn.localhost", "/"), http.StatusOK, version)
		}
	}
}

func chatAcrossNodes(t *testing.T, nodes []*ledgetest.Server) {
	const hello, reply = `{"name":"ann","text":"hello"}`, `{"name":"bob","text":"hi"}`
	nodes[2].Run("deploy", examples+"chat")
	ann := joinChat(t, nodes[0], "/lobby?name=ann")
	ann.say("hello").hear(hello)
	bob := joinChat(t, nodes[1], "/lobby?name=bob")
	bob.say("hi").hear(hello, reply)
	ann.hear(reply)
	joinChat(t, nodes[2], "/lobby?name=cat").hear(hello, reply)
}

func addUpUsage(t *testing.T, nodes []*ledgetest.Server) {
	nodes[0].NewBucket("metered")
	for i, s := range nodes {
		must(t, s.Bucket("metered").Put(fmt.Sprint(i), make([]byte, 1000)))
		_, err := s.Bucket("metered").Get("0")
		must(t, err)
	}
	want := ledgetest.Usage{StoredBytes: 3000, ClassA: 4, ClassB: 3, IngressBytes: 3000, EgressBytes: 3000}
	for i, s := range nodes {
		if got := s.Usage("metered"); got != want {
			t.Errorf("node %d reports %+v, want %+v", i+1, got, want)
		}
	}
}

func deliverEventsOnce(t *testing.T, nodes []*ledgetest.Server) {
	var events atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body) // a broken one shows in the count
		events.Add(int64(strings.Count(string(message), "ObjectCreated:Put")))
	}))
	defer hook.Close()
	nodes[0].NewBucket("watched")
	nodes[1].Run("event", "add", "watched", "--webhook", hook.URL, "--on", "created")
	for i, s := range nodes {
		must(t, s.Bucket("watched").Put(fmt.Sprint(i), nil))
	}
	ledgetest.Eventually(t, "the backlog to empty", func() bool {
		return strings.Contains(nodes[2].Run("event", "list", "watched", "--json"), `"backlog": 0`)
	})
	if got := events.Load(); got != int64(len(nodes)) {
		t.Errorf("%d writes caused %d events", len(nodes), got)
	}
}
