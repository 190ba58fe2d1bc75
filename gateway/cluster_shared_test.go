//go:build e2e

package gateway

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pgtest"
)

func TestPostgresNodesShareRoutesTailsAndImports(t *testing.T) {
	m, ctx, pg := newMove(t), t.Context(), pgtest.Start(t)
	a, b := start(t, nodeConfig(t, pg.URL())), start(t, nodeConfig(t, pg.URL()))

	must(a.admin.Deploy(ctx, "app", module(t, `console.log("ran"); return new Response("script")`)))
	tail := must(a.admin.Tail(ctx, "app", adminapi.TailFilter{}))
	defer tail.Close()
	b.get("routed.test", "/", http.StatusForbidden, "")
	must(a.admin.AddRoute(ctx, adminapi.Route{Pattern: "routed.test/*", Script: "app"}))
	b.get("routed.test", "/", http.StatusOK, "script")
	if logs := must(tail.Next()).Logs; len(logs) != 1 || logs[0].Text() != "ran" {
		t.Errorf("heard %v", logs)
	}
	must(a.admin.AssignDomain(ctx, "custom.test", adminapi.Destination{Script: "app"}))
	b.get("custom.test", "/", http.StatusOK, "script")
	must(a.admin.RemoveRoute(ctx, "routed.test/*"))
	b.get("routed.test", "/", http.StatusForbidden, "")

	// The second node takes up the first's upload, and completes it while the first waits for a part.
	whole := m.from.putUnevenParts()
	must(a.admin.ImportOnDemand(ctx, "new", m.request))
	held, overtaken, first := make(chan struct{}), make(chan struct{}), make(chan struct{}, 1)
	first <- struct{}{}
	m.onRead("/old/large", func(r *http.Response) {
		if strings.HasPrefix(r.Request.Header.Get("range"), "bytes=0-") {
			select {
			case <-first:
				close(held)
				<-overtaken
			default:
			}
		}
	})
	var slow sync.WaitGroup
	slow.Go(func() { a.s3Call("GET", "/new/large", "", http.StatusOK, whole) })
	<-held
	b.s3Call("GET", "/new/large", "", http.StatusOK, whole)
	close(overtaken)
	slow.Wait()
}

func TestPostgresNodesOrderACertificateOnce(t *testing.T) {
	t.Parallel()
	pg := pgtest.Start(t)
	first, second := nodeConfig(t, pg.URL()), nodeConfig(t, pg.URL())
	ca := newAuthority(t, &first)
	first.Domain, second.Domain = "cluster.test", "cluster.test"
	second.ACMEDirectory, second.ACMEEmail, second.ACMERoots = first.ACMEDirectory, first.ACMEEmail, first.ACMERoots
	a, b := start(t, first), start(t, second)
	ca.open(b.Info.Endpoint, b.Info.Endpoint, ninetyDays)
	if !must(shake(a.Info.Endpoint, "cluster.test", ca.roots)).Equal(must(shake(b.Info.Endpoint, "cluster.test", ca.roots))) {
		t.Error("the nodes have different certificates")
	}
	must(a.stack.blobs.CreateBucket(t.Context(), "unlisted", "root"))
	for _, node := range []*rig{a, b} {
		if _, err := shake(node.Info.Endpoint, "unlisted.cluster.test", ca.roots); err == nil {
			t.Fatal("a name without an address has a certificate")
		}
	}
	if got := ca.orders.Load(); got != 2 {
		t.Errorf("%d orders, want one for each name", got)
	}
}
