package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) domain() *cobra.Command {
	return group("domain", "Serve sites and scripts under host names of their own",
		a.addDomain(),
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the custom domains",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listDomains),
		},
		&cobra.Command{
			Use:     "remove HOST",
			Aliases: []string{"rm", "delete"},
			Short:   "Stop serving a site or a script at a host name",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.removeDomain),
		},
	)
}

func (a *app) addDomain() *cobra.Command {
	var to adminapi.Destination
	command := &cobra.Command{
		Use:     "add HOST {BUCKET | --script SCRIPT}",
		Short:   "Serve a bucket as a site, or a script, at a host name, in place of any other",
		Example: "  ledge domain add www.example.org site\n  ledge domain add api.example.org --script api",
		Args: func(c *cobra.Command, args []string) error {
			if to.Script != "" {
				return arguments(1, 1)(c, args)
			}
			return arguments(2, 2)(c, args)
		},
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			if to.Script == "" {
				to.Bucket = bucketName(args[1])
			}
			d, err := client.AssignDomain(ctx, args[0], to)
			if err != nil {
				return err
			}
			served := "what is public in " + d.Bucket
			if d.Script != "" {
				served = "the script " + d.Script
			}
			return a.report(d, func(w io.Writer) {
				fmt.Fprintf(w, "%s serves %s, once its DNS points at this server.\n%s\n", d.Host, served, d.URL)
			})
		}),
	}
	command.Flags().StringVar(&to.Script, "script", "", "serve this `script`, instead of a bucket")
	return command
}

func (a *app) listDomains(ctx context.Context, client *adminapi.Client, _ []string) error {
	domains, err := client.Domains(ctx)
	if err != nil {
		return err
	}
	return a.report(domains, func(w io.Writer) {
		fmt.Fprintln(w, "HOST\tBUCKET\tSCRIPT\tURL")
		for _, d := range domains {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", d.Host, cmp.Or(d.Bucket, "-"), cmp.Or(d.Script, "-"), d.URL)
		}
	})
}

func (a *app) removeDomain(ctx context.Context, client *adminapi.Client, args []string) error {
	d, err := client.RemoveDomain(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(d, func(w io.Writer) { fmt.Fprintf(w, "%s no longer serves %s.\n", d.Host, cmp.Or(d.Bucket, d.Script)) })
}
