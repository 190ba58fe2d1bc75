//go:build !linux

package sandbox

// confine has no kernel help here: the engine and the process are the boundary.
func confine() error { return nil }
