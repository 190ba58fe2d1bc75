package formattest

import (
	"testing"
	"testing/fstest"

	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

const (
	dumpName    = "metadata.sql"
	clusterText = "written to three nodes"
)

func recoverCluster(t *testing.T, files fstest.MapFS) *readertest.Store {
	s, err := readertest.OpenCluster(drivesOf(t, files, "*/drives/*"), string(files[dumpName].Data))
	check(t, err)
	s.MasterKey = masterKey
	return s
}

func TestThePageRecoversAClusterLessANode(t *testing.T) {
	t.Parallel()
	files := sample(t, "cluster")
	s := recoverCluster(t, without(files, "b/"))
	wantServicesRecovered(t, s)
	for bucket, want := range map[string][2]string{"pages": {"index.html", pageText}, "inbox": {"clustered", clusterText}} {
		id, err := s.BucketID(bucket)
		check(t, err)
		found, err := s.Objects(id)
		check(t, err)
		same(t, bucket+"/"+want[0], string(found[want[0]].Body), want[1])
	}

	badge := decoded[map[string]string](t, files["b/node.json"].Data)
	same(t, "the node's store", badge["store"], string(s.Pairs["M/converted"].Value))
	same[any](t, "its colo", decoded[map[string]any](t, s.Pairs["Mn"+badge["node"]].Value)["colo"], "b")
	drives := map[string]int{}
	for _, d := range decoded[struct{ Drives []struct{ Node string } }](t, s.Pairs["Yd"].Value).Drives {
		drives[d.Node]++
	}
	same(t, "its drives", drives[badge["node"]], 6)
}
