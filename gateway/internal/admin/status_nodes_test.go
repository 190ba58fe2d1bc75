package admin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestStatusSaysIfWritesNeedEveryNode(t *testing.T) {
	for _, c := range []struct {
		parity int
		drives []int
		stop   bool
	}{{1, []int{1, 1, 1}, false}, {2, []int{1, 1, 1}, true}, {2, []int{6, 1, 1}, true}, {2, []int{2, 2, 1}, false}, {2, []int{1, 1, 1, 1}, false}} {
		s := adminapi.Status{Parity: c.parity, CanLose: c.parity, SpreadByNode: true}
		for node, drives := range c.drives {
			s.Nodes = append(s.Nodes, adminapi.Node{ID: fmt.Sprint(node)})
			for range drives {
				s.Drives = append(s.Drives, adminapi.Drive{Node: fmt.Sprint(node), State: adminapi.Online})
			}
		}
		if got := nodeRisk(s); strings.Contains(got, "writes may stop") != c.stop || (got != "") != c.stop {
			t.Errorf("parity %d on %v: %q", c.parity, c.drives, got)
		}
	}
}
