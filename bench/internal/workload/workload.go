// Package workload defines what is measured, and measures it.
package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Workload is one kind of request, at one size and concurrency.
type Workload struct {
	Name        string
	ObjectBytes int
	Connections int

	preloaded int // objects stored before the first round
	plan      func(context.Context, *trial) (plan, error)
}

// All returns every workload, in the order in which they run.
func All() []Workload {
	return []Workload{
		{Name: "put-4k", ObjectBytes: 4 << 10, Connections: 32, plan: planPuts},
		{Name: "get-4k", ObjectBytes: 4 << 10, Connections: 32, preloaded: 1024, plan: planGets},
		{Name: "put-64m", ObjectBytes: 64 << 20, Connections: 4, plan: planPuts},
		{Name: "get-64m", ObjectBytes: 64 << 20, Connections: 4, preloaded: 8, plan: planGets},
	}
}

// Names lists every workload in the form that Select reads.
func Names() string {
	var names []string
	for _, w := range All() {
		names = append(names, w.Name)
	}
	return strings.Join(names, ",")
}

// Select returns the workloads in a comma-separated list of names.
func Select(names string) ([]Workload, error) {
	all := All()
	var selected []Workload
	for name := range strings.SplitSeq(names, ",") {
		i := slices.IndexFunc(all, func(w Workload) bool { return w.Name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("no workload is named %q: choose from %s", name, Names())
		}
		selected = append(selected, all[i])
	}
	return selected, nil
}
