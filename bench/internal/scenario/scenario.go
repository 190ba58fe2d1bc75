// Package scenario measures what a workload cannot: disk space, memory, the
// time to start, the time to list as a store grows, and the cost of one part.
package scenario

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"text/tabwriter"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

const mib = 1 << 20

// Names lists what -scenario takes. The first four are contests.
const Names = "edge, degraded, growth, cluster, space, scale, listing, kv, far, scripts, metering, counter, wake, sockets, sleepers or flood"

// Scenario is a story that one store goes through, from empty.
type Scenario struct {
	objects     int
	objectBytes int
	connections int
	folders     int
	play        func(*run, context.Context) error
}

// Select returns a scenario by name, with its own number of objects if objects is 0.
func Select(name string, objects int) (*Scenario, error) {
	switch name {
	case "space":
		return &Scenario{objects: cmp.Or(objects, 20_000), objectBytes: 4 << 10, connections: 32, play: (*run).space}, nil
	case "scale":
		return &Scenario{objects: cmp.Or(objects, 1_000_000), objectBytes: 64, connections: 256, play: (*run).scale}, nil
	case "listing":
		if objects > 0 && objects < fewKeys {
			return nil, fmt.Errorf("the listing scenario needs at least %d objects", fewKeys)
		}
		return &Scenario{objects: cmp.Or(objects, 2_000_000), connections: 256, folders: 100, play: (*run).listing}, nil
	case "kv":
		return &Scenario{objects: cmp.Or(objects, 1000), objectBytes: 1 << 10, connections: 1, play: (*run).kv}, nil
	case "far":
		return &Scenario{objects: cmp.Or(objects, 20), objectBytes: 1 << 10, connections: 1, play: (*run).far}, nil
	case "scripts":
		return &Scenario{objects: cmp.Or(objects, 1024), connections: 1, play: (*run).scripts}, nil
	case "metering":
		return &Scenario{objects: cmp.Or(objects, 20_000), objectBytes: 4 << 10, connections: 32, play: (*run).metering}, nil
	case "counter":
		return &Scenario{objects: cmp.Or(objects, 50_000), connections: 64, play: (*run).counter}, nil
	case "wake":
		return &Scenario{objects: cmp.Or(objects, 4096), connections: 1, play: (*run).wake}, nil
	case "sockets":
		return &Scenario{objects: cmp.Or(objects, 5000), connections: 16, play: (*run).sockets}, nil
	case "sleepers":
		return &Scenario{objects: cmp.Or(objects, 100_000), connections: 32, play: (*run).sleepers}, nil
	case "flood":
		return &Scenario{objects: cmp.Or(objects, 20_000), objectBytes: 4 << 10, connections: 32, play: (*run).flood}, nil
	}
	return nil, fmt.Errorf("no scenario is named %q: choose %s", name, Names)
}

// Figure is one measurement.
type Figure struct {
	Stage string  `json:"stage"`
	Unit  string  `json:"unit"`
	Value float64 `json:"value"`
}

// Figures are a scenario's measurements, in the order taken.
type Figures []Figure

// WriteTable writes the figures for people.
func (figures Figures) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range figures {
		fmt.Fprintf(table, "%s\t%9.2f\t%s\n", f.Stage, f.Value, f.Unit)
	}
	return table.Flush()
}

// run is a scenario in progress.
type run struct {
	*Scenario
	server   *target.Local
	stock    *workload.Stock
	numbers  []int // of all the objects, shuffled
	figures  Figures
	progress io.Writer
}

// Run plays the scenario on a new server.
func (s *Scenario) Run(ctx context.Context, server *target.Local, progress io.Writer) (Figures, error) {
	stock, err := workload.NewStock(ctx, &server.Target, s.objectBytes, s.connections, s.folders)
	if err != nil {
		return nil, err
	}
	r := &run{Scenario: s, server: server, stock: stock, numbers: rand.Perm(s.objects), progress: progress}
	err = s.play(r, ctx)
	return r.figures, err
}

func (r *run) note(stage string, value float64, unit string) {
	r.figures = append(r.figures, Figure{Stage: stage, Unit: unit, Value: value})
	fmt.Fprintf(r.progress, "%s: %.2f %s\n", stage, value, unit)
}

// noteLatency takes times in order.
func (r *run) noteLatency(stage string, times []time.Duration) {
	r.note(stage, times[len(times)/2].Seconds()*1000, "ms at p50")
	r.note(stage, times[len(times)*99/100].Seconds()*1000, "ms at p99")
}

// tenth returns one object in ten, evenly spread over the order of writing, and the others.
func (r *run) tenth() (tenth, others []int) {
	for i, n := range r.numbers {
		if i%10 == 0 {
			tenth = append(tenth, n)
		} else {
			others = append(others, n)
		}
	}
	return tenth, others
}
