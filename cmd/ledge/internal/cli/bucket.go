package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *app) bucket() *cobra.Command {
	return group("bucket", "List buckets, and choose how they are served",
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the buckets and their settings",
			Args:    arguments(0, 0),
			RunE:    a.calling(a.listBuckets),
		},
		&cobra.Command{
			Use:     "public BUCKET",
			Short:   "Let anyone read a bucket's objects, but not list them",
			Example: "  ledge bucket public site\n  curl http://site.web.localhost:9000/index.html",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.setPublic(true)),
		},
		&cobra.Command{
			Use:     "private BUCKET",
			Short:   "Require a key to read a bucket, as for a new one",
			Example: "  ledge bucket private site",
			Args:    arguments(1, 1),
			RunE:    a.calling(a.setPublic(false)),
		},
		a.singlePage(),
		a.quota(),
	)
}

func (a *app) listBuckets(ctx context.Context, client *adminapi.Client, _ []string) error {
	buckets, err := client.Buckets(ctx)
	if err != nil {
		return err
	}
	return a.report(buckets, func(w io.Writer) {
		fmt.Fprintln(w, "BUCKET\tACCESS\tSCRIPT\tSITE")
		for _, b := range buckets {
			access, script, site := "private", cmp.Or(b.Script, "-"), "-"
			switch {
			case b.Blocked && (b.Public || b.PublicPolicy):
				access = "private (blocked)"
			case b.Public:
				access, site = "public", b.URL
			case b.PublicPolicy:
				access, site = "public (policy)", b.URL
			}
			if b.Anonymous {
				script, site = script+" (anonymous)", b.URL
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", b.Name, access, script, site)
		}
	})
}

func (a *app) setPublic(public bool) action {
	return func(ctx context.Context, client *adminapi.Client, args []string) error {
		b, err := client.SetPublic(ctx, bucketName(args[0]), public)
		if err != nil {
			return err
		}
		return a.report(b, func(w io.Writer) {
			switch {
			case b.Public && b.Blocked:
				fmt.Fprintf(w, "%s is marked public, but its public access block keeps it private.\n", b.Name)
			case b.Public:
				fmt.Fprintf(w, "%s is public: anyone can read its objects, but not list them.\n%s\n", b.Name, b.URL)
			case b.PublicPolicy && !b.Blocked:
				fmt.Fprintf(w, "%s is no longer marked public, but its policy still lets anyone in.\n", b.Name)
			case b.Anonymous:
				fmt.Fprintf(w, "%s is private, but its script %s still answers unsigned requests.\n", b.Name, b.Script)
			default:
				fmt.Fprintf(w, "%s is private. ACLs still apply.\n", b.Name)
			}
		})
	}
}

func (a *app) singlePage() *cobra.Command {
	var off bool
	command := &cobra.Command{
		Use:     "spa BUCKET",
		Short:   "Answer a site's missing pages with its index document, as a single-page app needs",
		Example: "  ledge bucket spa site\n  ledge bucket spa site --off",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			b, err := client.SetSinglePage(ctx, bucketName(args[0]), !off)
			if err != nil {
				return err
			}
			answer := "404"
			if b.SinglePage {
				answer = "its index document"
			}
			return a.report(b, func(w io.Writer) { fmt.Fprintf(w, "%s answers a missing page with %s.\n", b.Name, answer) })
		}),
	}
	command.Flags().BoolVar(&off, "off", false, "answer them with 404 again")
	return command
}

// bucketName also accepts a bucket as aws-cli spells it.
func bucketName(arg string) string {
	return cmp.Or(strings.TrimSuffix(strings.TrimPrefix(arg, "s3://"), "/"), arg)
}
