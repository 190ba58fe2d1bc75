package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) node() *cobra.Command {
	return group("node", "List, drain and forget the nodes of a cluster",
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the nodes, with their state and what they hold",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listNodes),
		},
		a.drain(),
		&cobra.Command{
			Use:   "forget NODE",
			Short: "Remove a node that is drained and stopped",
			Long: `Remove a node from the cluster's list. NODE is its id or its address.

The node must be down and have no drives, so drain it first.`,
			Example: "  ledge node forget 10.0.0.3:9002",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.forgetNode),
		},
	)
}

func (a *app) listNodes(ctx context.Context, client *adminapi.Client, _ []string) error {
	nodes, err := client.Nodes(ctx)
	if err != nil {
		return err
	}
	return a.report(nodes, func(w io.Writer) {
		if len(nodes) == 0 {
			fmt.Fprintln(w, "This server is not in a cluster. The --metadata flag of serve makes or joins one.")
			return
		}
		describeNodes(w, nodes)
	})
}

func describeNodes(w io.Writer, nodes []adminapi.Node) {
	fmt.Fprintln(w, "NODE\tADDRESS\tCOLO\tDRIVES\tSHARDS\tSTATE")
	for _, n := range nodes {
		holds, state := fmt.Sprintf("%d\t%s", n.Drives, size(n.ShardBytes)), n.State
		if n.Edge {
			holds = "edge\t-"
		}
		if n.State == adminapi.Down && n.Draining {
			state += ", draining"
		}
		if n.Self {
			state += " (this node)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", cell(n.ID), cell(cmp.Or(n.Address, "-")), cell(cmp.Or(n.Colo, "-")), holds, state)
	}
}

func (a *app) forgetNode(ctx context.Context, client *adminapi.Client, args []string) error {
	node, err := client.ForgetNode(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(node, func(w io.Writer) { fmt.Fprintf(w, "Node %s has left the cluster.\n", cell(node.ID)) })
}

// selfID returns the id of the node that answered, or "" for a single machine.
func selfID(nodes []adminapi.Node) string {
	for _, n := range nodes {
		if n.Self {
			return n.ID
		}
	}
	return ""
}
