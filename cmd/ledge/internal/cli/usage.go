package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/price"
	"github.com/ledgestore/ledge/internal/usage"
)

func (a *app) usage() *cobra.Command {
	var bucket, month string
	var daily, csv, prices bool
	command := &cobra.Command{
		Use:   "usage",
		Short: "Report a month's use, and its price at R2's rates and at S3's",
		Long: `Report a month's use by bucket, namespace, script and key, and its price at R2's
rates beside S3's. Class A is writes and listings, class B is reads. Egress costs nothing.`,
		Example: "  ledge usage\n  ledge usage --bucket site --month 2026-12 --json\n  ledge usage --daily --csv",
		Args:    arguments(0, 0),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
			if csv && (a.json || prices) {
				return misuseError("--csv goes with neither --json nor --prices")
			}
			if prices {
				return a.printPrices(ctx, client)
			}
			fetch := client.Usage
			if daily {
				fetch = client.DailyUsage
			}
			report, err := fetch(ctx, bucketName(bucket), month)
			if err != nil {
				return err
			}
			if csv {
				return report.WriteCSV(a.Stdout, daily)
			}
			return a.report(report, func(w io.Writer) {
				describeUsage(w, report)
				describeStatement(w, report.Statement)
			})
		}),
	}
	flags := command.Flags()
	flags.StringVar(&bucket, "bucket", "", "report on this `bucket` only")
	flags.StringVar(&month, "month", "", "the month, as `YYYY-MM` in UTC (default: this one)")
	flags.BoolVar(&daily, "daily", false, "show each day as well")
	flags.BoolVar(&csv, "csv", false, "print the statement as CSV, or with --daily the days")
	flags.BoolVar(&prices, "prices", false, "print the prices in force, as a price file")
	return command
}

func (a *app) printPrices(ctx context.Context, client *adminapi.Client) error {
	book, err := client.Prices(ctx)
	if err != nil {
		return err
	}
	a.json = true
	return a.report(book, nil)
}

func describeUsage(w io.Writer, r adminapi.Usage) {
	fmt.Fprintf(w, "Usage for %s (UTC). STORED is as of now, or a day's peak.\n", r.Month)
	buckets := slices.Concat(r.Buckets, []usage.Line{{Name: "TOTAL", Totals: r.Totals}})
	describeLines(w, "BUCKET\tSTORED\tOBJECTS\tCLASS A\tCLASS B\tFREE\tINGRESS\tEGRESS", buckets, func(stored string, c usage.Counts) string {
		return fmt.Sprintf("%s\t%d\t%d\t%d\t%s\t%s", stored, c.ClassA, c.ClassB, c.Free, size(c.IngressBytes), size(c.EgressBytes))
	})
	describeLines(w, "NAMESPACE\tSTORED\tKEYS\tREADS\tWRITES\tDELETES\tLISTS", r.Namespaces, func(stored string, c usage.Counts) string {
		return fmt.Sprintf("%s\t%d\t%d\t%d\t%d", stored, c.KVReads, c.KVWrites, c.KVDeletes, c.KVLists)
	})
	const asked = "CLASS A\tCLASS B\tKV OPERATIONS\tINGRESS\tEGRESS"
	describeAsked := func(_ string, c usage.Counts) string {
		kv := c.KVReads + c.KVWrites + c.KVDeletes + c.KVLists
		return fmt.Sprintf("%d\t%d\t%d\t%s\t%s", c.ClassA, c.ClassB, kv, size(c.IngressBytes), size(c.EgressBytes))
	}
	describeLines(w, "SCRIPT\tREQUESTS\tCPU\t"+asked, r.Scripts, func(_ string, c usage.Counts) string {
		cpu := time.Duration(c.ScriptCPUMicros) * time.Microsecond
		return fmt.Sprintf("%d\t%s\t%s", c.ScriptRequests, cpu.Round(time.Millisecond), describeAsked("", c))
	})
	describeLines(w, "KEY\t"+asked, r.Keys, describeAsked)
}

// describeLines writes a table. Its cells function is given the two cells of what is stored.
func describeLines(w io.Writer, header string, lines []usage.Line, cells func(stored string, c usage.Counts) string) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", header)
	}
	for _, l := range lines {
		fmt.Fprintf(w, "%s\t%s\n", cell(cmp.Or(l.Title, l.Name)), cells(fmt.Sprintf("%s\t%d", size(l.StoredBytes), l.Objects), l.Counts))
		for _, d := range l.Days {
			fmt.Fprintf(w, "  %s\t%s\n", d.Date, cells(size(d.PeakBytes)+"\t", d.Counts))
		}
	}
}

// describeStatement gives each vendor's own quantity, since they measure differently.
func describeStatement(w io.Writer, s price.Statement) {
	fmt.Fprintf(w, "\nStatement in %s, at the prices of %s\n\nITEM\tUSED\tR2\tAS S3 MEASURES IT\tS3\n", s.Currency, s.PricesDate)
	for i, l := range s.R2.Lines {
		s3 := s.S3.Lines[i]
		fmt.Fprintf(w, "%s\t%s %s\t%s\t%s %s\t%s\n", l.Item, l.Quantity, l.Unit, l.Cost, s3.Quantity, s3.Unit, s3.Cost)
	}
	for _, l := range s.Workers.Lines {
		if l.Quantity != "0.000000" {
			fmt.Fprintf(w, "%s\t%s %s\t%s\t\t-\n", l.Item, l.Quantity, l.Unit, l.Cost)
		}
	}
	fmt.Fprintf(w, "TOTAL\t\t%s\t\t%s\n\nSaving on objects, against S3: %s %s\n", s.Total, s.S3.Total, s.Saving, s.Currency)
}
