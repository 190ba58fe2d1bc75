//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const defaultParity = 2

// listedNode is the part of `ledge node list --json` that tests read.
type listedNode struct {
	ID, State string
	Self      bool
}

func nodeID(t *testing.T, s *ledgetest.Server) string {
	t.Helper()
	nodes := ask[[]listedNode](t, s, "node", "list")
	self := slices.IndexFunc(nodes, func(n listedNode) bool { return n.Self })
	if self < 0 {
		t.Fatalf("a node is not among those that it lists: %+v", nodes)
	}
	return nodes[self].ID
}

func awaitNode(t *testing.T, via *ledgetest.Server, id, state string) {
	t.Helper()
	ledgetest.Eventually(t, "node "+id+" to be "+state, func() bool {
		time.Sleep(200 * time.Millisecond)             // each look starts a process
		output, _ := via.Try("node", "list", "--json") // it may fail during a fault
		var nodes []listedNode
		return json.Unmarshal([]byte(output), &nodes) == nil && slices.Contains(nodes, listedNode{ID: id, State: state})
	})
}

// shardsOn counts a node's shard files, by segment.
func shardsOn(t *testing.T, s *ledgetest.Server) map[string]int {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.Data(), "drives", "*", "segments", "*"))
	must(t, err)
	shards := map[string]int{}
	for _, path := range paths {
		shards[filepath.Base(path)]++
	}
	return shards
}

func awaitSpread(t *testing.T, nodes ...*ledgetest.Server) {
	t.Helper()
	ledgetest.Eventually(t, "no node to hold more than parity shards of a segment", func() bool {
		return !slices.ContainsFunc(nodes, func(s *ledgetest.Server) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(shardsOn(t, s))), func(n int) bool { return n > defaultParity })
		})
	})
}

// One store's life: it starts alone, becomes a cluster, grows, and outlives its first machine.
func TestClusterGrowsFromOneMachineAndLeavesIt(t *testing.T) {
	t.Parallel()
	c := ledgetest.NewCluster(t, 0)
	first := ledgetest.New(t, "http")
	objects := sample(t, first.NewBucket("files"), "alone")
	first.Run("kv", "create", "settings")
	first.Run("kv", "put", "settings", "colour", "green")
	first.Run("deploy", counterProject)
	numbers := 0
	expectAll := func(via *ledgetest.Server) {
		t.Helper()
		via.Bucket("files").ExpectExactly(objects)
		expectMentions(t, via.Run("kv", "get", "settings", "colour"), "green")
		numbers++
		via.Expect(via.At("counter.fn.localhost", "/?caller="+strconv.Itoa(numbers)), http.StatusOK, strconv.Itoa(numbers))
	}
	expectAll(first)

	first.Stop()
	before := shardsOn(t, first)
	c.Enrol(first)
	first.Start()
	expectAll(first)
	if after := shardsOn(t, first); !maps.Equal(before, after) {
		t.Errorf("the conversion moved shards: from %v to %v", before, after)
	}

	stopWriting := keepWriting(t, first.Bucket("files"))
	second, third := c.Join(), c.Join()
	maps.Copy(objects, stopWriting())
	awaitSpread(t, c.Nodes...)
	expectAll(third)

	fourth := c.Join()
	id := nodeID(t, first)
	second.NewBucket("later")
	stopWriting = keepWriting(t, second.Bucket("later"))
	expectMentions(t, third.Run("node", "drain", id), "holds nothing")
	later := stopWriting()
	ledgetest.Eventually(t, "the drained node's shards to go", func() bool { return len(shardsOn(t, first)) == 0 })
	if got := first.Health(); got != http.StatusServiceUnavailable {
		t.Errorf("/healthz of a drained node gave %d", got)
	}
	first.Stop()
	must(t, os.RemoveAll(first.Data()))
	awaitNode(t, second, id, "down")
	second.Run("node", "forget", id)
	if nodes := ask[[]listedNode](t, fourth, "node", "list"); len(nodes) != 3 {
		t.Errorf("after one of four was forgotten: %+v", nodes)
	}
	expectAll(fourth)

	awaitSpread(t, second, third, fourth)
	second.Kill()
	third.Bucket("files").ExpectExactly(objects)
	fourth.Bucket("later").ExpectExactly(later)
}
