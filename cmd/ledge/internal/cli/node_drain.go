package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) drain() *cobra.Command {
	var noWait bool
	command := &cobra.Command{
		Use:   "drain NODE",
		Short: "Move a node's data and Durable Objects to the others",
		Long: `Move a node's data and Durable Objects to the others. NODE is its id or its
address. It may be down, and its data is then rebuilt from parity.

The node goes on serving, but fails /healthz. Draining cannot be undone.

The cluster does the work, and goes on after Ctrl-C or a restart. The command
waits until the node has no drives left, and fails if it cannot be emptied.`,
		Example: "  ledge node drain 10.0.0.3:9002",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			return a.drainNode(ctx, client, args[0], !noWait)
		}),
	}
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the node has begun to drain")
	return command
}

func (a *app) drainNode(ctx context.Context, client *adminapi.Client, name string, wait bool) error {
	node, err := client.DrainNode(ctx, name)
	if err != nil {
		return err
	}
	id := node.ID
	outcome := "is draining. Leave it running until it has no drives in:\n  " + a.commandLine("node list")
	if wait {
		r := &retirement{
			client:  client,
			leaving: func(d adminapi.Drive) bool { return d.Node == id },
			begin: func() error {
				_, err := client.DrainNode(ctx, id)
				return err
			},
		}
		if err := a.awaitEmpty(ctx, r, "node "+cell(id)); err != nil {
			return fmt.Errorf("node %s still holds data, so leave it in place: %w", cell(id), err)
		}
		for _, n := range r.status.Nodes {
			if n.ID == id {
				node = n
			}
		}
		outcome = "holds nothing. Once it is stopped, run on another node:\n  " + quote(a.Args[0]) + " node forget " + quote(id)
	}
	return a.report(node, func(w io.Writer) { fmt.Fprintln(w, "Node", cell(id), outcome) })
}
