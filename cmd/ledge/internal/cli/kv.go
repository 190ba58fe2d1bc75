package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) kv() *cobra.Command {
	kv := group("kv", "Manage KV namespaces and their keys",
		&cobra.Command{
			Use:   "create NS",
			Short: "Create a namespace with this title, and print its id",
			Args:  arguments(1, 1),
			RunE:  a.calling(a.createNamespace),
		},
		&cobra.Command{
			Use:   "rename NS TITLE",
			Short: "Change a namespace's title; its id stays",
			Args:  arguments(2, 2),
			RunE:  a.calling(a.renameNamespace),
		},
		a.dropNamespace(), a.listKV(), a.putValue(), a.getValue(), a.deleteValue(), a.importPairs(), a.exportPairs(),
	)
	kv.Long = "Manage KV namespaces and their keys. NS is a namespace's title or id."
	kv.Example = "  ledge kv create sessions\n  ledge kv put sessions alice signed-in --ttl 3600\n  ledge kv get sessions alice"
	return kv
}

func (a *app) createNamespace(ctx context.Context, client *adminapi.Client, args []string) error {
	ns, err := client.CreateNamespace(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(ns, func(w io.Writer) { fmt.Fprintf(w, "Created the namespace %s with the id %s\n", cell(ns.Title), ns.ID) })
}

func (a *app) renameNamespace(ctx context.Context, client *adminapi.Client, args []string) error {
	ns, err := client.RenameNamespace(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	return a.report(ns, func(w io.Writer) { fmt.Fprintf(w, "The namespace %s is now called %s.\n", ns.ID, cell(ns.Title)) })
}

func (a *app) dropNamespace() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "drop NS",
		Short: "Delete a namespace",
		Args:  arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			if !force {
				keys, cursor, err := client.ListKeys(ctx, args[0], "", "")
				if err != nil {
					return err
				}
				if len(keys) > 0 || cursor != "" {
					return fmt.Errorf("the namespace %s is not empty: add --force to delete its keys too", args[0])
				}
			}
			ns, err := client.DeleteNamespace(ctx, args[0])
			if err != nil {
				return err
			}
			return a.report(ns, func(w io.Writer) { fmt.Fprintf(w, "Deleted the namespace %s.\n", cell(ns.Title)) })
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "delete it even if it has keys")
	return command
}

func (a *app) listKV() *cobra.Command {
	var prefix string
	command := &cobra.Command{
		Use:     "list [NS]",
		Aliases: []string{"ls"},
		Short:   "List a namespace's keys, or else the namespaces",
		Args:    arguments(0, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			switch {
			case len(args) == 1:
				return a.listPairs(ctx, client, args[0], prefix)
			case prefix != "":
				return misuseError("--prefix selects keys, so it needs a namespace")
			}
			return a.listNamespaces(ctx, client)
		}),
	}
	command.Flags().StringVar(&prefix, "prefix", "", "list only the keys that start with this `text`")
	return command
}

func (a *app) listNamespaces(ctx context.Context, client *adminapi.Client) error {
	all, err := client.Namespaces(ctx)
	if err != nil {
		return err
	}
	return a.report(all, func(w io.Writer) {
		fmt.Fprintln(w, "TITLE\tID\tOWNER")
		for _, ns := range all {
			fmt.Fprintf(w, "%s\t%s\t%s\n", cell(ns.Title), cell(ns.ID), ns.Owner)
		}
	})
}

// listPairs prints each page as it arrives, unless it must become one JSON array.
func (a *app) listPairs(ctx context.Context, client *adminapi.Client, name, prefix string) error {
	all := []adminapi.ListedKey{}
	for cursor, more := "", true; more; more = cursor != "" {
		keys, next, err := client.ListKeys(ctx, name, prefix, cursor)
		if err != nil {
			return err
		}
		if cursor = next; a.json {
			all = append(all, keys...)
		} else if err := a.report(nil, func(w io.Writer) { describeKeys(w, keys) }); err != nil {
			return err
		}
	}
	return a.report(all, func(io.Writer) {})
}

func describeKeys(w io.Writer, keys []adminapi.ListedKey) {
	for _, key := range keys {
		fmt.Fprint(w, cell(key.Name))
		if key.Expiration != 0 {
			fmt.Fprint(w, "\texpires ", time.Unix(key.Expiration, 0).UTC().Format(time.RFC3339))
		}
		fmt.Fprintln(w)
	}
}
