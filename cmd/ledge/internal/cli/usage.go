package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/usage"
)

func (a *app) usage() *cobra.Command {
	var bucket, month string
	command := &cobra.Command{
		Use:   "usage",
		Short: "Report storage, operations and traffic by bucket",
		Long: `Report what each bucket stores now, and its operations and traffic for a month.
Class A is writes and listings, class B is reads. Egress costs nothing.`,
		Example: "  ledge usage\n  ledge usage --bucket site --month 2026-12 --json",
		Args:    arguments(0, 0),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
			report, err := client.Usage(ctx, bucketName(bucket), month)
			if err != nil {
				return err
			}
			return a.report(report, func(w io.Writer) { describeUsage(w, report) })
		}),
	}
	command.Flags().StringVar(&bucket, "bucket", "", "report on this `bucket` only")
	command.Flags().StringVar(&month, "month", "", "the month, as `YYYY-MM` in UTC (default: this one)")
	return command
}

func describeUsage(w io.Writer, report adminapi.Usage) {
	row := func(name string, t usage.Totals) {
		fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\t%s\t%s\t$%s\n", name, size(t.StoredBytes), t.Objects,
			t.ClassA, t.ClassB, size(t.IngressBytes), size(t.EgressBytes), t.EgressCost)
	}
	fmt.Fprintf(w, "Usage for %s (UTC), and what is stored now\n\n", report.Month)
	fmt.Fprintln(w, "BUCKET\tSTORED\tOBJECTS\tCLASS A\tCLASS B\tINGRESS\tEGRESS\tEGRESS COST")
	for _, b := range report.Buckets {
		row(b.Bucket, b.Totals)
	}
	row("TOTAL", report.Totals)
}
