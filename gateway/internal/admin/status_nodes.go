package admin

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// nodeRisk says what the loss of one of a cluster's nodes could cost, or returns "".
func nodeRisk(s adminapi.Status) string {
	switch {
	case len(s.Nodes) == 0:
	case !s.SpreadByNode:
		return "each may be needed: to lose one takes three with drives, and parity"
	case s.Unspread > 0:
		return fmt.Sprintf("each may be needed until older segments are spread (%d left)", s.Unspread)
	case s.CanLose < s.Parity:
		return "each that is up may be needed, until every shard is back"
	case !writesOutlastANode(s):
		return "no data is lost with any one, but writes may stop: parity needs more drives or nodes"
	}
	return ""
}

// writesOutlastANode reports whether the other nodes can take a segment's parity
// and one shard more, whichever is down. No node takes more than the parity.
func writesOutlastANode(s adminapi.Status) bool {
	shards, total, most := map[string]int{}, 0, 0
	for _, d := range s.Drives {
		if d.State == adminapi.Online && shards[d.Node] < s.Parity {
			shards[d.Node]++
			total, most = total+1, max(most, shards[d.Node])
		}
	}
	return total-most > s.Parity
}
