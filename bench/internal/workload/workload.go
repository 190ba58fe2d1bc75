// Package workload defines what is measured, and measures it.
package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const kib, mib = 1 << 10, 1 << 20

// Cold names the workload that reads from the disk, and more objects than ledge
// caches the records of. It needs Linux, and a server that the benchmark started.
const Cold = "cold-4k"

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
		{Cold, 4 * kib, 32, 4 * kib, 40_000, planColdGets},
	}
}

// Large reports whether the workload's objects are of a MiB or more.
func (w Workload) Large() bool { return w.objectBytes >= mib }

// Sized returns the workload in a bucket of so many objects, with so many times its connections.
func (w Workload) Sized(objects, times int) Workload {
	w.preloaded, w.Connections = objects, w.Connections*times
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
