// Package workload defines what is measured, and measures it.
package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

const kib, mib = 1 << 10, 1 << 20

// Workload is one kind of request, at one size and concurrency.
type Workload struct {
	Name        string
	MovedBytes  int // of an object, by one request
	Connections int

	objectBytes int
	preloaded   int // objects stored before the first round
	plan        func(context.Context, *trial) (plan, error)
}

// All returns every workload, in the order in which they run.
func All() []Workload {
	return []Workload{
		{"put-4k", 4 * kib, 32, 4 * kib, 0, planPuts},
		{"get-4k", 4 * kib, 32, 4 * kib, 1024, planGets},
		{"head", 0, 32, 4 * kib, 1024, planHeads},
		{"list", 0, 32, 4 * kib, 4096, planLists},
		{"delete", 0, 32, 4 * kib, 0, planDeletes},
		{"range-64k", 64 * kib, 32, 64 * mib, 4, planRanges},
		{"put-1m", mib, 16, mib, 0, planPuts},
		{"get-1m", mib, 16, mib, 256, planGets},
		{"put-64m", 64 * mib, 4, 64 * mib, 0, planPuts},
		{"get-64m", 64 * mib, 4, 64 * mib, 8, planGets},
		{"cold-64k", 64 * kib, 32, 64 * kib, 4096, planColdGets},
	}
}

// Times returns the workload with so many times its objects and its connections.
// One that starts from an empty bucket counts as having 4,096.
func (w Workload) Times(objects, connections int) Workload {
	w.preloaded = cmp.Or(w.preloaded, 4096) * objects
	w.Connections *= connections
	return w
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
