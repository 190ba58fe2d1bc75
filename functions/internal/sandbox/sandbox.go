// Package sandbox takes from a runner everything but its open descriptors, in
// case a script ever breaks out of its engine.
package sandbox

import (
	"fmt"
	"syscall"
)

// Enter confines the calling process for good, as far as the kernel allows.
func Enter() error {
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil {
		return fmt.Errorf("disable core dumps: %w", err)
	}
	return confine()
}
