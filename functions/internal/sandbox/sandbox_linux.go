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

// dataBytes stops the one huge allocation that a watchdog would see too late.
// It leaves room for garbage and for a fragmented heap.
const dataBytes = 4 * limits.MemoryBytes

func confine() error {
	// Best effort: if the machine runs out of memory, a runner should go first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	if err := limitData(); err != nil {
		return fmt.Errorf("limit memory: %w", err)
	}
	if err := landlock.V6.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("enter Landlock: %w", err)
	}
	if err := filterSyscalls(); err != nil {
		return fmt.Errorf("load the seccomp filter: %w", err)
	}
	return nil
}

// limitData bounds writable memory. RLIMIT_AS would count mere reservations.
func limitData() error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_DATA, &limit); err != nil {
		return err
	}
	most := uint64(dataBytes)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		most *= 4 // the race detector shadows every byte
	}
	most = min(most, limit.Max)
	return unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: most, Max: most})
}
