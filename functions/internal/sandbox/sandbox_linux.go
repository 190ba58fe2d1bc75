package sandbox

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

func confine() error {
	// Best effort: if the machine runs out of memory, a runner should go first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	most := dataBytes()
	if err := limitData(most); err != nil {
		return fmt.Errorf("limit memory: %w", err)
	}
	if err := landlock.V6.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("enter Landlock: %w", err)
	}
	// RLIMIT_DATA overlooks a mapping that replaces a reservation, as Go's do,
	// until the next one is made. So the size of one mapping is bounded too.
	if err := filterSyscalls(most / 2); err != nil {
		return fmt.Errorf("load the seccomp filter: %w", err)
	}
	return nil
}

// dataBytes stops the huge allocation that a watchdog would see too late. It
// leaves room for garbage and for a fragmented heap.
func dataBytes() uint64 {
	const most = 4 * limits.MemoryBytes
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 4 * most // the race detector shadows every byte
	}
	return most
}

// limitData bounds writable memory. RLIMIT_AS would count mere reservations.
func limitData(most uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_DATA, &limit); err != nil {
		return err
	}
	most = min(most, limit.Max)
	return unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: most, Max: most})
}
