//go:build !linux

package uplink

import "time"

// pollUnseen cannot hide here, where system calls go through the C library.
func pollUnseen(patience time.Duration) bool { return poll(patience) }
