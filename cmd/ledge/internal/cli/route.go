package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) route() *cobra.Command {
	return group("route", "Send the requests that match a URL pattern to a script",
		&cobra.Command{
			Use:   "add PATTERN SCRIPT",
			Short: "Route a pattern to a script, in place of any other",
			Long: `Route a pattern to a script, in place of any other.

A * may start the host or end the path. Where several patterns match, the most
specific wins.`,
			Example: "  ledge route add 'api.example.org/*' api\n  ledge route add 'https://*.example.org/images/*' resize",
			Args:    arguments(2, 2),
			RunE:    a.calling(a.addRoute),
		},
		&cobra.Command{
			Use:     "exempt PATTERN",
			Short:   "Keep the requests that match a pattern from less specific routes",
			Example: "  ledge route exempt 'www.example.org/static/*'",
			Args:    arguments(1, 1),
			RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
				return a.addRoute(ctx, client, []string{args[0], ""})
			}),
		},
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the routes",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listRoutes),
		},
		&cobra.Command{
			Use:     "remove PATTERN",
			Aliases: []string{"rm", "delete"},
			Short:   "Remove a route or an exemption",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.removeRoute),
		},
	)
}

func (a *app) addRoute(ctx context.Context, client *adminapi.Client, args []string) error {
	r, err := client.AddRoute(ctx, adminapi.Route{Pattern: args[0], Script: args[1]})
	if err != nil {
		return err
	}
	return a.report(r, func(w io.Writer) {
		fmt.Fprintf(w, "%s goes to %s.\n", r.Pattern, cmp.Or(r.Script, "no route's script"))
	})
}

func (a *app) listRoutes(ctx context.Context, client *adminapi.Client, _ []string) error {
	routes, err := client.Routes(ctx)
	if err != nil {
		return err
	}
	return a.report(routes, func(w io.Writer) {
		fmt.Fprintln(w, "PATTERN\tSCRIPT")
		for _, r := range routes {
			fmt.Fprintf(w, "%s\t%s\n", r.Pattern, cmp.Or(r.Script, "-"))
		}
	})
}

func (a *app) removeRoute(ctx context.Context, client *adminapi.Client, args []string) error {
	r, err := client.RemoveRoute(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(r, func(w io.Writer) { fmt.Fprintf(w, "Removed %s.\n", r.Pattern) })
}
