package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) domain() *cobra.Command {
	return group("domain", "Serve sites under host names of their own",
		&cobra.Command{
			Use:     "add HOST BUCKET",
			Short:   "Serve a bucket as a site at a host name, in place of any other",
			Example: "  ledge domain add www.example.org site",
			Args:    arguments(2, 2),
			RunE:    a.calling(a.addDomain),
		},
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
			Short:   "Stop serving a site at a host name",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.removeDomain),
		},
	)
}

func (a *app) addDomain(ctx context.Context, client *adminapi.Client, args []string) error {
	d, err := client.AssignDomain(ctx, args[0], adminapi.Destination{Bucket: bucketName(args[1])})
	if err != nil {
		return err
	}
	return a.report(d, func(w io.Writer) {
		fmt.Fprintf(w, "%s serves what is public in %s, once its DNS points at this server.\n%s\n", d.Host, d.Bucket, d.URL)
	})
}

func (a *app) listDomains(ctx context.Context, client *adminapi.Client, _ []string) error {
	domains, err := client.Domains(ctx)
	if err != nil {
		return err
	}
	return a.report(domains, func(w io.Writer) {
		fmt.Fprintln(w, "HOST\tBUCKET\tSITE")
		for _, d := range domains {
			fmt.Fprintf(w, "%s\t%s\t%s\n", d.Host, d.Bucket, d.URL)
		}
	})
}

func (a *app) removeDomain(ctx context.Context, client *adminapi.Client, args []string) error {
	d, err := client.RemoveDomain(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(d, func(w io.Writer) { fmt.Fprintf(w, "%s no longer serves %s.\n", d.Host, d.Bucket) })
}
