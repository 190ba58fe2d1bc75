package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/hyperdrive"
)

func (a *app) hyperdrive() *cobra.Command {
	return group("hyperdrive", "Give scripts pooled connections to PostgreSQL databases",
		a.saveHyperdrive("create", "Add a database, once the server has signed in to it"),
		a.saveHyperdrive("update", "Change a database's address or password"),
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the databases",
			Args:    arguments(0, 0),
			RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
				all, err := client.Hyperdrives(ctx)
				if err != nil {
					return err
				}
				return a.report(all, func(w io.Writer) { describeHyperdrives(w, all...) })
			}),
		},
		&cobra.Command{
			Use:     "delete NAME",
			Aliases: []string{"rm"},
			Short:   "Forget a database, and close the connections to it",
			Args:    arguments(1, 1),
			RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
				h, err := client.DeleteHyperdrive(ctx, args[0])
				if err != nil {
					return err
				}
				return a.report(h, func(w io.Writer) { fmt.Fprintf(w, "Deleted %s.\n", cell(h.Name)) })
			}),
		},
	)
}

func (a *app) saveHyperdrive(verb, short string) *cobra.Command {
	var text, id string
	var connections int
	command := &cobra.Command{
		Use:     verb + " NAME",
		Short:   short,
		Example: "  ledge hyperdrive " + verb + " shop --connection-string postgres://app:PASSWORD@db.internal/shop?sslmode=require",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) (err error) {
			if text == "" {
				if text, err = a.readSecret(); err != nil {
					return fmt.Errorf("read the connection string: %w", err)
				}
			}
			h, err := hyperdrive.Parse(text)
			if err != nil {
				return err
			}
			h.ID, h.Name, h.Connections = id, args[0], connections
			if verb == "create" {
				h, err = client.CreateHyperdrive(ctx, h)
			} else {
				h, err = updateHyperdrive(ctx, client, h)
			}
			if err != nil {
				return err
			}
			return a.report(h, func(w io.Writer) { describeHyperdrives(w, h) })
		}),
	}
	command.Flags().StringVar(&text, "connection-string", "", "the database's `URL` (default: read from standard input)")
	command.Flags().IntVar(&connections, "connections", 0, "the most connections that a server opens to it (20 at first)")
	if verb == "create" {
		command.Flags().StringVar(&id, "id", "", "the `id` that wrangler configs know it by (default: a random one)")
	}
	return command
}

func updateHyperdrive(ctx context.Context, client *adminapi.Client, h hyperdrive.Config) (hyperdrive.Config, error) {
	old, err := client.Hyperdrive(ctx, h.Name)
	if err != nil {
		return h, err
	}
	h.ID, h.Name, h.Connections = old.ID, old.Name, cmp.Or(h.Connections, old.Connections)
	return client.UpdateHyperdrive(ctx, h)
}

func describeHyperdrives(w io.Writer, all ...hyperdrive.Config) {
	fmt.Fprintln(w, "NAME\tID\tHOST\tPORT\tDATABASE\tUSER\tCONNECTIONS")
	for _, h := range all {
		o := h.Origin
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%s\t%d\n", cell(h.Name), cell(h.ID), cell(o.Host), o.Port, cell(o.Database), cell(o.User), h.Connections)
	}
}
