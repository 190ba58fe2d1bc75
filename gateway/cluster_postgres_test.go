//go:build e2e

package gateway

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pgtest"
	"github.com/ledgestore/ledge/kvstore"
)

func (r *rig) healthz() int {
	response := must(http.Get(r.Info.AdminURL + "/healthz")) //nolint:bodyclose // it cannot see through must
	defer response.Body.Close()
	return response.StatusCode
}

func TestPostgresConversionGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	pg := pgtest.Start(t)
	database := func(name string) (string, *kvstore.Store) {
		pg.Query("CREATE DATABASE " + name)
		url := pgtest.URL(name, pg)
		shared := must(kvstore.OpenPostgres(t.Context(), kvstore.PostgresConfig{URL: url, Log: testConfig(t).Log}))
		t.Cleanup(func() { shared.Close() })
		return url, shared
	}
	for name, steps := range map[string]func(alone *stack, shared *kvstore.Store) error{
		"marked": func(s *stack, _ *kvstore.Store) error { return markConverted(t, s) },
		"copied": func(s *stack, shared *kvstore.Store) error { return s.handOver(t.Context(), shared) },
	} {
		url, shared := database(name)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node, single := nodeConfig(t, url), testConfig(t)
			single.DataDir, single.MasterKey = node.DataDir, node.MasterKey
			r := start(t, single)
			r.s3Call("PUT", "/files", "", 200, "")
			r.s3Call("PUT", "/files/a", "kept", 200, "")
			r.stop()

			interruptConversion(t, single, func(s *stack) error { return steps(s, shared) })
			refuseStart(t, single, "--metadata")
			r = start(t, node)
			r.s3Call("GET", "/files/a", "", 200, "kept")
			r.stop()
			refuseStart(t, single, "--metadata")
		})
	}

	url, shared := database("taken")
	t.Run("refused", func(t *testing.T) {
		t.Parallel()
		var txn kvstore.Txn
		txn.Put("of another", nil)
		if err := shared.Commit(t.Context(), &txn); err != nil {
			t.Fatal(err)
		}
		node, single := nodeConfig(t, url), testConfig(t)
		single.DataDir, single.MasterKey = node.DataDir, node.MasterKey
		start(t, single).stop()
		refuseStart(t, node, "only into an empty one")
		start(t, single).s3Call("PUT", "/files", "", 200, "")
	})
}

func TestPostgresNodesStartTogetherAndLeave(t *testing.T) {
	t.Parallel()
	pg := pgtest.Start(t)
	const token = "a-token-for-the-metrics"
	nodes, errs := make([]*rig, 3), make([]error, 3)
	var starting sync.WaitGroup
	for i := range nodes {
		c := nodeConfig(t, pg.URL())
		c.MetricsToken = token
		starting.Go(func() {
			var server *Server
			if server, errs[i] = Start(t.Context(), c); errs[i] == nil {
				nodes[i] = adopt(t, server, c)
			}
		})
	}
	if starting.Wait(); errors.Join(errs...) != nil {
		t.Fatal(errs)
	}
	a, b, leaver := nodes[0], nodes[1], nodes[2]
	if a.Info.SecretKey != b.Info.SecretKey || a.Info.SecretKey != leaver.Info.SecretKey {
		t.Fatal("the nodes made different root keys")
	}
	a.s3Call("PUT", "/files", "", 200, "")
	leaver.s3Call("PUT", "/files/a", "kept", 200, "")
	b.s3Call("GET", "/files/a", "", 200, "kept")

	ctx, id := t.Context(), leaver.Info.Node
	stateIs := func(state string) func() bool {
		return func() bool {
			return slices.ContainsFunc(must(a.admin.Nodes(ctx)), func(n adminapi.Node) bool { return n.ID == id && n.State == state })
		}
	}
	a.expect(a.metricsRequest("GET", token), 200, `ledge_node_up{node="`+id)
	_, err := a.admin.DrainNode(ctx, "nobody")
	refused(t, err, 404, "nobody")
	_, err = a.admin.ForgetNode(ctx, id)
	refused(t, err, 409, "drain it first")

	if got := leaver.healthz(); got != 200 {
		t.Errorf("/healthz is %d", got)
	}
	must(a.admin.DrainNode(ctx, leaver.Info.ClusterAddress))
	pollUntil(t, "the node drains", stateIs(adminapi.Drained))
	pollUntil(t, "it fails /healthz", func() bool { return leaver.healthz() == 503 })
	_, err = a.admin.ForgetNode(ctx, id)
	refused(t, err, 409, "is running")
	leaver.stop()
	pollUntil(t, "it is down", stateIs(adminapi.Down))
	must(b.admin.ForgetNode(ctx, id))
	if s := must(a.admin.Status(ctx)); len(s.Nodes) != 2 || s.State != adminapi.Healthy {
		t.Errorf("got %+v", s)
	}

	pg.Kill()
	a.s3Call("GET", "/files/a", "", 503, "ServiceUnavailable")
	a.get("files.web.example.test", "/a", 503, "")
	a.get("app.fn.example.test", "/", 503, "")
	for _, path := range []string{adminapi.Prefix + "/status", adminapi.CloudflarePrefix + "/accounts"} {
		if body := a.expect(a.adminRequest("GET", path, "stranger:guess", nil), 503, "unavailable"); strings.Contains(body, "127.0.0.1") {
			t.Errorf("a stranger learns where the database is: %s", body)
		}
	}
	pollUntil(t, "/healthz fails", func() bool { return a.healthz() == 503 })
	a.expect(a.metricsRequest("GET", token), 200, "ledge_metadata_reachable 0")
	pg.Restart()
	pollUntil(t, "/healthz recovers", func() bool { return a.healthz() == 200 })
	a.s3Call("GET", "/files/a", "", 200, "kept")
}

func TestPostgresEdgeIsUnfitWithoutACoreNode(t *testing.T) {
	t.Parallel()
	pg := pgtest.Start(t)
	core, far := nodeConfig(t, pg.URL()), nodeConfig(t, pg.URL())
	far.Edge = true
	refuseStart(t, far, "no cluster yet")
	first := start(t, core)
	r := start(t, far)
	pollUntil(t, "/healthz passes", func() bool { return r.healthz() == 200 })
	first.stop()
	pollUntil(t, "/healthz fails", func() bool { return r.healthz() == 503 })
	start(t, core)
	pollUntil(t, "/healthz recovers", func() bool { return r.healthz() == 200 })
}
