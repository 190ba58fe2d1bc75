package report

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// WriteTable writes a report of at least one result for people.
func (r *Report) WriteTable(w io.Writer) error {
	for _, s := range r.Servers {
		fmt.Fprintf(w, "%s (%s): %s MiB idle", s.Name, s.Version, known(s.Idle))
		if s.Ready > 0 {
			fmt.Fprintf(w, ", ready in %.2f s", s.Ready)
		}
		fmt.Fprintln(w)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "workload\ttarget\trequests/s\tMiB/s\tspread\tp50 ms\tp99 ms\tCPU µs\tanon MiB\tRSS MiB\tratio\t\n")
	for _, x := range r.Results {
		fmt.Fprintf(table, "%s\t%s\t%.1f\t%s\t%.0f%%\t%.2f\t%.2f\t%s\t%s\t%s\t%.2f\t\n", x.Workload, x.Target, x.Rate,
			known(x.Throughput), 100*x.Spread, x.P50, x.P99, known(x.CPU), known(x.Anonymous), known(x.Resident), x.Ratio)
	}
	return table.Flush()
}

func known(figure float64) string {
	if figure == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", figure)
}
