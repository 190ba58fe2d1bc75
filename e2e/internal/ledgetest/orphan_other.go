//go:build !linux

package ledgetest

import "os/exec"

// endWithTests does nothing: only Linux can tie a process's life to its parent's.
func endWithTests(*exec.Cmd) {}
