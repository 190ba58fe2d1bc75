// Package report turns rounds into medians and ratios, as a table, JSON or a chart.
package report

import (
	"runtime"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

const mib = 1 << 20

// Report is the outcome of a run.
type Report struct {
	Platform string   `json:"platform"`
	Cores    int      `json:"cores"`
	Go       string   `json:"go"`
	Servers  []Server `json:"servers,omitempty"`
	Results  []Result `json:"results"`
}

// Server is one that the benchmark started, as it was before any workload.
type Server struct {
	Name    string  `json:"name"`
	Version string  `json:"version"`
	Ready   float64 `json:"ready_seconds,omitempty"`
	Idle    float64 `json:"idle_mib"` // PSS, with its children
}

// Result is one workload on one target. Figures are medians over the rounds, but for the peaks.
type Result struct {
	Workload    string    `json:"workload"`
	MovedBytes  int       `json:"moved_bytes"`
	Connections int       `json:"connections"`
	Target      string    `json:"target"`
	Rate        float64   `json:"requests_per_second"`
	Throughput  float64   `json:"mib_per_second"`
	P50         float64   `json:"p50_ms"`
	P99         float64   `json:"p99_ms"`
	CPU         float64   `json:"server_cpu_us,omitempty"` // for each request
	Anonymous   float64   `json:"peak_anonymous_mib,omitempty"`
	Resident    float64   `json:"peak_resident_mib,omitempty"`
	Spread      float64   `json:"spread"` // the fastest round less the slowest, over the median
	Ratio       float64   `json:"ratio"`  // the first target's rate over this one's
	Rates       []float64 `json:"round_rates"`
}

// New returns an empty report that describes this machine.
func New() *Report {
	return &Report{Platform: runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.NumCPU(), Go: runtime.Version()}
}

// AddServer records an idle server that the benchmark started.
func (r *Report) AddServer(t target.Target) {
	idle, _ := t.Process().FamilyShare() // zero where there is no /proc
	r.Servers = append(r.Servers, Server{Name: t.Name, Version: t.Version, Ready: t.Ready.Seconds(), Idle: float64(idle) / mib})
}

// Add records a workload. rounds[i] belongs to targets[i].
func (r *Report) Add(w workload.Workload, targets []string, rounds [][]workload.Round) {
	first := median(each(rounds[0], workload.Round.Rate))
	for i, target := range targets {
		rates := each(rounds[i], workload.Round.Rate)
		rate := median(rates)
		r.Results = append(r.Results, Result{
			Workload:    w.Name,
			MovedBytes:  w.MovedBytes,
			Connections: w.Connections,
			Target:      target,
			Rate:        rate,
			Throughput:  rate * float64(w.MovedBytes) / mib,
			P50:         median(each(rounds[i], func(r workload.Round) float64 { return milliseconds(r.P50) })),
			P99:         median(each(rounds[i], func(r workload.Round) float64 { return milliseconds(r.P99) })),
			CPU:         median(each(rounds[i], func(r workload.Round) float64 { return 1000 * milliseconds(r.CPU) / float64(r.Requests) })),
			Anonymous:   slices.Max(each(rounds[i], func(r workload.Round) float64 { return float64(r.Peak.Anonymous) / mib })),
			Resident:    slices.Max(each(rounds[i], func(r workload.Round) float64 { return float64(r.Peak.Resident) / mib })),
			Spread:      (slices.Max(rates) - slices.Min(rates)) / rate,
			Ratio:       first / rate,
			Rates:       rates,
		})
	}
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
