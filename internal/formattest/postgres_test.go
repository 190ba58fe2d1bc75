//go:build e2e

package formattest

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/gateway"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pgtest"
	"github.com/ledgestore/ledge/kvstore"
)

const sampleLease = "sample"

// nodeConfig is that of the node whose folder under dir, and colo, is name.
func nodeConfig(pg *pgtest.Server, dir, name string) gateway.Config {
	return gateway.Config{
		DataDir: filepath.Join(dir, name), Colo: name, Edge: name == "edge", MasterKey: masterKey,
		Metadata: pg.URL(), ClusterListen: "127.0.0.1:0", ClusterSecret: "an example cluster secret",
	}
}

func openMetadata(t *testing.T, pg *pgtest.Server) *kvstore.Store {
	meta, err := kvstore.OpenPostgres(t.Context(), kvstore.PostgresConfig{URL: pg.URL(), Log: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(func() { check(t, meta.Close()) })
	return meta
}

func acquireSampleLease(t *testing.T, meta *kvstore.Store) error {
	_, err := meta.Acquire(t.Context(), sampleLease, 200*365*24*time.Hour)
	return err
}

// readdress keeps the nodes from calling the sample's ports, which may be anyone's by now.
func readdress(t *testing.T, meta *kvstore.Store) {
	nobody := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nobody.Close)
	var txn kvstore.Txn
	check(t, meta.Each(t.Context(), "Mn", func(e kvstore.Entry) error {
		txn.Put(e.Key, regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAll(e.Value, []byte(nobody.Listener.Addr().String())))
		return nil
	}))
	check(t, meta.Commit(t.Context(), &txn))
}

func TestPostgresOpensTheSampleCluster(t *testing.T) {
	if updating() {
		writeCluster(t)
	}
	t.Parallel()
	files, pg := sample(t, "cluster"), pgtest.Start(t, "fsync=off")
	pg.Query(string(files[dumpName].Data))
	meta := openMetadata(t, pg)
	same(t, "the lease is held", errors.Is(acquireSampleLease(t, meta), kvstore.ErrLeaseHeld), true)
	readdress(t, meta)

	dir, ctx := extract(t, files), t.Context()
	var s *server
	for _, name := range []string{"a", "b", "c"} {
		s = serve(t, nodeConfig(pg, dir, name))
		same(t, "the node's id", s.Info.Node, decoded[map[string]string](t, files[name+"/node.json"].Data)["node"])
	}
	s.awaitHealth()
	s.wantServing(wantServicesRecovered(t, recoverCluster(t, files)))
	s.wantObject("inbox", "clustered", clusterText)
	check(t, s.bucket("inbox").Put(ctx, "clustered", []byte("newer")))
	s.wantObject("inbox", "clustered", "newer")

	job, err := s.admin.Job(ctx)
	check(t, err)
	same(t, "the latest job", []any{job.Kind, job.Running, job.Error, job.Result.VerifiedBytes > 0}, []any{"scrub", false, "", true})

	if forgotten, err := gateway.Start(ctx, nodeConfig(pg, dir, "edge")); err == nil {
		t.Error("a forgotten node has started", forgotten.Shutdown(context.WithoutCancel(ctx)))
	} else if !strings.Contains(err.Error(), "was removed from the cluster") {
		t.Error(err)
	}
}

func (s *server) awaitHealth() {
	s.eventually("three nodes are up and healthy", func() bool {
		status, err := s.admin.Status(s.t.Context())
		up := slices.DeleteFunc(status.Nodes, func(n adminapi.Node) bool { return n.State != adminapi.Up })
		return err == nil && len(up) == 3 && status.State == adminapi.Healthy
	})
}

func (s *server) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("gave up waiting until " + what)
		}
	}
}
