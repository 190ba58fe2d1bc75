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
	return group("bucket", "List buckets, and make them public or private",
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
			if b.Public {
				access = "public"
			}
			if b.Anonymous {
				script += " (anonymous)"
			}
			if b.Public || b.Anonymous {
				site = b.URL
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
			case b.Public:
				fmt.Fprintf(w, "%s is public: anyone can read its objects, but not list them.\n%s\n", b.Name, b.URL)
			case b.Anonymous:
				fmt.Fprintf(w, "%s is private, but its script %s still answers unsigned requests.\n", b.Name, b.Script)
			default:
				fmt.Fprintf(w, "%s is private.\n", b.Name)
			}
		})
	}
}

// bucketName also accepts a bucket as aws-cli spells it.
func bucketName(arg string) string {
	return cmp.Or(strings.TrimSuffix(strings.TrimPrefix(arg, "s3://"), "/"), arg)
}
