// Package report turns rounds into medians and ratios, as a table or as JSON.
package report

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/ledgestore/ledge/bench/internal/workload"
)

// Report is the outcome of a run.
type Report struct {
	Platform string   `json:"platform"`
	Cores    int      `json:"cores"`
	Go       string   `json:"go"`
	Results  []Result `json:"results"`
}

// Result is one workload on one target. Figures are medians over the rounds.
type Result struct {
	Workload    string    `json:"workload"`
	ObjectBytes int       `json:"object_bytes"`
	Connections int       `json:"connections"`
	Target      string    `json:"target"`
	Rate        float64   `json:"requests_per_second"`
	Throughput  float64   `json:"mib_per_second"`
	P50         float64   `json:"p50_ms"`
	P99         float64   `json:"p99_ms"`
	Spread      float64   `json:"spread"` // the fastest round less the slowest, over the median
	Ratio       float64   `json:"ratio"`  // the first target's rate over this one's
	Rates       []float64 `json:"round_rates"`
}

// New returns an empty report that describes this machine.
func New() *Report {
	return &Report{Platform: runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.NumCPU(), Go: runtime.Version()}
}

// Add records a workload. rounds[i] belongs to targets[i].
func (r *Report) Add(w workload.Workload, targets []string, rounds [][]workload.Round) {
	first := median(each(rounds[0], workload.Round.Rate))
	for i, target := range targets {
		rates := each(rounds[i], workload.Round.Rate)
		rate := median(rates)
		r.Results = append(r.Results, Result{
			Workload:    w.Name,
			ObjectBytes: w.ObjectBytes,
			Connections: w.Connections,
			Target:      target,
			Rate:        rate,
			Throughput:  rate * float64(w.ObjectBytes) / (1 << 20),
			P50:         median(each(rounds[i], func(r workload.Round) float64 { return milliseconds(r.P50) })),
			P99:         median(each(rounds[i], func(r workload.Round) float64 { return milliseconds(r.P99) })),
			Spread:      (slices.Max(rates) - slices.Min(rates)) / rate,
			Ratio:       first / rate,
			Rates:       rates,
		})
	}
}

// WriteTable writes a report of at least one result for people.
func (r *Report) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "workload\ttarget\trequests/s\tMiB/s\tspread\tp50 ms\tp99 ms\t%s/target\t\n", r.Results[0].Target)
	for _, x := range r.Results {
		fmt.Fprintf(table, "%s\t%s\t%.1f\t%.1f\t%.0f%%\t%.2f\t%.2f\t%.2f\t\n",
			x.Workload, x.Target, x.Rate, x.Throughput, 100*x.Spread, x.P50, x.P99, x.Ratio)
	}
	return table.Flush()
}

func each(rounds []workload.Round, figure func(workload.Round) float64) []float64 {
	figures := make([]float64, len(rounds))
	for i, round := range rounds {
		figures[i] = figure(round)
	}
	return figures
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
